! SPDX-License-Identifier: BSD-3-Clause
! An old program, without the module. It suits fixed and free form.
      program included
      implicit none
#ifdef PARAMETERS
      include PARAMETERS
#else
#include "fpapi.h"
#endif
      integer check, code
      character*(PAPI_MAX_STR_LEN) name

      check = PAPI_VER_CURRENT
      call PAPIF_library_init(check)
      if (check .ne. PAPI_VER_CURRENT) stop 1
      call PAPIF_event_code_to_name(PAPI_L1_DCM, name, check)
      if (name .ne. 'PAPI_L1_DCM') stop 2
      call PAPIF_event_name_to_code('PAPI_TOT_CYC', code, check)
      if (code .ne. PAPI_TOT_CYC) stop 3
      end
