! SPDX-License-Identifier: BSD-3-Clause
! Software-defined events: constants, and interfaces that let the compiler check each call.
! The module has no code, so programs link with libsde alone. See papi_sde(3).
module papi_sde
  use, intrinsic :: iso_c_binding, only: c_funptr, c_int, c_long_long, c_ptr, c_size_t
  implicit none
  private :: c_funptr, c_int, c_long_long, c_ptr, c_size_t

  integer, parameter :: PAPI_SDE_RO = 0, PAPI_SDE_RW = 1, PAPI_SDE_DELTA = 0, PAPI_SDE_INSTANT = 16
  integer, parameter :: PAPI_SDE_long_long = 0, PAPI_SDE_int = 1
  integer, parameter :: PAPI_SDE_double = 2, PAPI_SDE_float = 3
  integer, parameter :: PAPI_SDE_SUM = 0, PAPI_SDE_MAX = 1, PAPI_SDE_MIN = 2
  integer, parameter :: SDE_OK = 0, SDE_EINVAL = -1, SDE_ENOMEM = -2, SDE_ECMP = -4
  integer, parameter :: SDE_ENOEVNT = -7, SDE_EMISC = -14

  interface
    subroutine papif_sde_init(library_name, library, check)
      import
      character(*), intent(in) :: library_name
      type(c_ptr), intent(out) :: library
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_sde_shutdown(library, check)
      import
      type(c_ptr), intent(in) :: library
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_sde_register_counter(library, name, mode, type, variable, check)
      import
      type(c_ptr), intent(in) :: library, variable
      character(*), intent(in) :: name
      integer(c_int), intent(in) :: mode, type
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_sde_register_counter_cb(library, name, mode, type, callback, argument, check)
      import
      type(c_ptr), intent(in) :: library, argument
      character(*), intent(in) :: name
      integer(c_int), intent(in) :: mode, type
      type(c_funptr), intent(in) :: callback
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_sde_unregister_counter(library, name, check)
      import
      type(c_ptr), intent(in) :: library
      character(*), intent(in) :: name
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_sde_describe_counter(library, name, description, check)
      import
      type(c_ptr), intent(in) :: library
      character(*), intent(in) :: name, description
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_sde_add_counter_to_group(library, name, group_name, operation, check)
      import
      type(c_ptr), intent(in) :: library
      character(*), intent(in) :: name, group_name
      integer(c_int), intent(in) :: operation
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_sde_get_counter_handle(library, name, handle, check)
      import
      type(c_ptr), intent(in) :: library
      character(*), intent(in) :: name
      type(c_ptr), intent(out) :: handle
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_sde_create_counter(library, name, mode, counter, check)
      import
      type(c_ptr), intent(in) :: library
      character(*), intent(in) :: name
      integer(c_int), intent(in) :: mode
      type(c_ptr), intent(out) :: counter
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_sde_inc_counter(counter, increment, check)
      import
      type(c_ptr), intent(in) :: counter
      integer(c_long_long), intent(in) :: increment
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_sde_reset_counter(counter, check)
      import
      type(c_ptr), intent(in) :: counter
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_sde_create_recorder(library, name, size, compare, recorder, check)
      import
      type(c_ptr), intent(in) :: library
      character(*), intent(in) :: name
      integer(c_size_t), intent(in) :: size
      type(c_funptr), intent(in) :: compare
      type(c_ptr), intent(out) :: recorder
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_sde_record(recorder, size, value, check)
      import
      type(c_ptr), intent(in) :: recorder, value
      integer(c_size_t), intent(in) :: size
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_sde_reset_recorder(recorder, check)
      import
      type(c_ptr), intent(in) :: recorder
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_sde_create_counting_set(library, name, set, check)
      import
      type(c_ptr), intent(in) :: library
      character(*), intent(in) :: name
      type(c_ptr), intent(out) :: set
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_sde_counting_set_insert(set, size, key_size, element, type_id, check)
      import
      type(c_ptr), intent(in) :: set, element
      integer(c_size_t), intent(in) :: size, key_size
      integer(c_int), intent(in) :: type_id
      integer(c_int), intent(out) :: check
    end subroutine

    subroutine papif_sde_counting_set_remove(set, key_size, element, type_id, check)
      import
      type(c_ptr), intent(in) :: set, element
      integer(c_size_t), intent(in) :: key_size
      integer(c_int), intent(in) :: type_id
      integer(c_int), intent(out) :: check
    end subroutine
  end interface

  ! The comparators of libsde. Pass c_funloc() of one to papif_sde_create_recorder().
  abstract interface
    integer(c_int) function papi_sde_comparator(left, right) bind(c)
      import
      type(c_ptr), value :: left, right
    end function
  end interface

  procedure(papi_sde_comparator), bind(c, name="papi_sde_compare_long_long") :: papi_sde_compare_long_long
  procedure(papi_sde_comparator), bind(c, name="papi_sde_compare_int") :: papi_sde_compare_int
  procedure(papi_sde_comparator), bind(c, name="papi_sde_compare_double") :: papi_sde_compare_double
  procedure(papi_sde_comparator), bind(c, name="papi_sde_compare_float") :: papi_sde_compare_float
end module
