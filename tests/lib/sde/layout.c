// SPDX-License-Identifier: BSD-3-Clause
/* Print what sde_lib.h compiles into a program. */
#include <sde_lib.h>

#define SHOW(value) printf("%s %ld\n", #value, (long)(value))
#define CALL(name) SHOW(offsetof(papi_sde_fptr_struct_t, name))
#define FIELD(name) SHOW(offsetof(cset_list_object_t, name))

int main(void)
{
	SHOW(PAPI_SDE_VERSION);
	SHOW(PAPI_SDE_RO);
	SHOW(PAPI_SDE_RW);
	SHOW(PAPI_SDE_DELTA);
	SHOW(PAPI_SDE_INSTANT);
	SHOW(PAPI_SDE_long_long);
	SHOW(PAPI_SDE_int);
	SHOW(PAPI_SDE_double);
	SHOW(PAPI_SDE_float);
	SHOW(PAPI_SDE_SUM);
	SHOW(PAPI_SDE_MAX);
	SHOW(PAPI_SDE_MIN);
	SHOW(SDE_OK);
	SHOW(SDE_EINVAL);
	SHOW(SDE_ENOMEM);
	SHOW(SDE_ECMP);
	SHOW(SDE_ENOEVNT);
	SHOW(sizeof(papi_sde_fptr_struct_t));
	SHOW(sizeof(cset_list_object_t));
	CALL(init);
	CALL(shutdown);
	CALL(register_counter);
	CALL(register_counter_cb);
	CALL(unregister_counter);
	CALL(describe_counter);
	CALL(add_counter_to_group);
	CALL(create_counter);
	CALL(inc_counter);
	CALL(create_recorder);
	CALL(create_counting_set);
	CALL(counting_set_insert);
	CALL(counting_set_remove);
	CALL(record);
	CALL(reset_recorder);
	CALL(reset_counter);
	CALL(get_counter_handle);
	FIELD(count);
	FIELD(type_id);
	FIELD(type_size);
	FIELD(ptr);
	FIELD(next);
	return 0;
}
