! SPDX-License-Identifier: BSD-3-Clause
! It must compile only if VALUE_KIND is 8.
subroutine read_values(set, check)
  use papi
  implicit none
  integer :: set, check
  integer(VALUE_KIND) :: values(1)

  call papif_read(set, values, check)
end subroutine
