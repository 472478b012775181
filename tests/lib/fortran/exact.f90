! SPDX-License-Identifier: BSD-3-Clause
! For a guest, whose instruction counts are exact.
program exact
  use papi
  use checks
  implicit none
  integer(c_long), parameter :: turns = 1000000
  integer(8) :: counts(1, 3)
  integer :: check = PAPI_VER_CURRENT, set = PAPI_NULL, round

  counts = 0
  call papif_library_init(check)
  call papif_create_eventset(set, check)
  call papif_add_event(set, PAPI_TOT_INS, check)
  ! The first round brings the code in.
  do round = 1, 3
    call papif_start(set, check)
    call spin(round * turns)
    call papif_stop(set, counts(:, round), check)
  end do
  call expect('a million more turns are two million more instructions', &
    check == PAPI_OK .and. counts(1, 3) - counts(1, 2) == 2 * turns)
  call done_testing
end program
