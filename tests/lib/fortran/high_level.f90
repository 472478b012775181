! SPDX-License-Identifier: BSD-3-Clause
! The high-level routines through the module, on the presets of tests/compat/upstream/software-presets.csv.
program high_level
  use papi
  use checks
  implicit none
  integer(8) :: count
  integer :: check
  real :: rtime, ptime, rate

  call counters
  call totals
  call rates
  call regions
  call done_testing
contains
  subroutine counters
    integer(8) :: values(2)
    integer :: number, expected

    call papif_num_counters(number)
    call papif_num_hwctrs(expected)
    call expect('num_counters', number >= 0 .and. number == expected)
    call papif_start_counters([PAPI_TOT_CYC, PAPI_FP_INS], 2, check)
    call fault_pages(1000)
    call papif_read_counters(values, 2, check)
    call expect('start_ and read_counters', about(values(1), 1000) .and. values(2) == 3 * values(1))
    values = 5000
    call fault_pages(200)
    call papif_accum_counters(values, 2, check)
    call expect('accum_counters', check == PAPI_OK .and. about(values(1), 5200))
    call fault_pages(300)
    call papif_stop_counters(values, 2, check)
    call expect('stop_counters', check == PAPI_OK .and. about(values(1), 300))
  end subroutine

  ! Whether the last call saw this many pages, for an event that counts each so many times.
  logical function saw(pages, times)
    integer, intent(in) :: pages, times

    saw = check == PAPI_OK .and. about(count / times, pages) .and. rtime > 0 .and. &
      ptime > 0 .and. rate > 0
  end function

  subroutine totals
    integer(8) :: unused(1)
    integer :: round

    do round = 1, 3
      call fault_pages(1000)
      call papif_flips(rtime, ptime, count, rate, check)
    end do
    call expect('flips', saw(2000, 3))
    call papif_stop_counters(unused, 0, check)
    do round = 1, 3
      call fault_pages(1000)
      call papif_flops(rtime, ptime, count, rate, check)
    end do
    call expect('flops', saw(2000, 5))
    call papif_stop_counters(unused, 0, check)
  end subroutine

  subroutine rates
    integer(8) :: ref, core
    integer :: round

    do round = 1, 3
      call fault_pages(1000)
      call papif_flips_rate(PAPI_FP_INS, rtime, ptime, count, rate, check)
    end do
    call expect('flips_rate', saw(1000, 3))
    do round = 1, 3
      call fault_pages(1000)
      call papif_flops_rate(PAPI_FP_OPS, rtime, ptime, count, rate, check)
    end do
    call expect('flops_rate', saw(1000, 5))
    do round = 1, 3
      call fault_pages(1000)
      call papif_ipc(rtime, ptime, count, rate, check)
    end do
    call expect('ipc', saw(1000, 2) .and. nint(rate) == 2)
    do round = 1, 3
      call fault_pages(1000)
      call papif_epc(PAPI_FP_OPS, rtime, ptime, ref, core, count, rate, check)
    end do
    call expect('epc takes its event by reference', saw(1000, 5) .and. nint(rate) == 5 .and. &
      about(core, 1000) .and. ref == 7 * core)
    call papif_rate_stop(check)
    call expect('rate_stop', check == PAPI_OK)
  end subroutine

  ! The job looks at the report.
  subroutine regions
    integer :: results(4)

    call papif_hl_region_begin('two words   ', results(1))
    call papif_hl_read('two words ', results(2))
    call papif_hl_region_end('two words', results(3))
    call papif_hl_stop(results(4))
    call expect('hl_region_begin, hl_read, hl_region_end and hl_stop', all(results == PAPI_OK))
  end subroutine
end program
