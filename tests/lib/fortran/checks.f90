! SPDX-License-Identifier: BSD-3-Clause
! TAP lines, and the known workloads of tests/harness/support.
module checks
  use, intrinsic :: iso_c_binding, only: c_int, c_long
  implicit none

  interface
    subroutine fault_pages(count) bind(c)
      import
      integer(c_int), value :: count
    end subroutine

    subroutine spin(turns) bind(c)
      import
      integer(c_long), value :: turns
    end subroutine
  end interface
contains
  subroutine expect(name, passed)
    character(*), intent(in) :: name
    logical, intent(in) :: passed

    if (passed) then
      print '(2a)', 'ok - ', name
    else
      print '(2a)', 'not ok - ', name
    end if
  end subroutine

  ! Code that runs for the first time takes a few faults of its own.
  logical function about(count, pages)
    integer(8), intent(in) :: count
    integer, intent(in) :: pages

    about = count >= pages .and. count < pages + 50
  end function

  integer function thread_number()
    thread_number = 42
  end function
end module
