! SPDX-License-Identifier: BSD-3-Clause
! Takes 5 page faults below a contained procedure, and 5 in the second thread of an OpenMP region.
! Build it with -fno-inline and -fno-optimize-sibling-calls, so that each procedure has a frame.
module grid
  use, intrinsic :: iso_c_binding, only: c_long
  use omp_lib, only: omp_get_thread_num
  implicit none
  interface
    subroutine leaf(faults) bind(c)
      import :: c_long
      integer(c_long), value :: faults
    end subroutine
  end interface
contains
  subroutine fill(faults)
    integer, intent(in) :: faults
    call leaf(int(faults, c_long))
  end subroutine

  subroutine solve(faults)
    integer, intent(in) :: faults
    call relax()
    !$omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) call fill(faults)
    !$omp end parallel
  contains
    subroutine relax()
      call fill(faults)
    end subroutine
  end subroutine
end module

program heat
  use grid
  implicit none
  call solve(5 + command_argument_count())
end program
