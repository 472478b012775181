! SPDX-License-Identifier: BSD-3-Clause
! TAP lines, and the known workloads of tests/harness/support.
module checks
  use, intrinsic :: iso_c_binding, only: c_int, c_long
  implicit none
  integer, private :: nr_tests = 0, nr_failures = 0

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

    nr_tests = nr_tests + 1
    if (passed) then
      print '(2a)', 'ok - ', name
    else
      print '(2a)', 'not ok - ', name
      nr_failures = nr_failures + 1
    end if
  end subroutine

  subroutine done_testing
    print '(a, i0)', '1..', nr_tests
    if (nr_failures > 0) stop 1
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
