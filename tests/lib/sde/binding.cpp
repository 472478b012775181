// SPDX-License-Identifier: BSD-3-Clause
#include <cassert>
#include <memory>
#include <papi.h>
#include <sde_lib.hpp>

using papi_sde::PapiSde;

static long long twice(int *number)
{
	return 2 * *number;
}

int main()
{
	PapiSde library("X");
	std::unique_ptr<PapiSde::CreatedCounter> counter(library.create_counter("A", 0));
	std::unique_ptr<PapiSde::Recorder> recorder(
		library.create_recorder("R", sizeof(int), nullptr));
	std::unique_ptr<PapiSde::CountingSet> elements(library.create_counting_set("S"));
	int number = 1, set = PAPI_NULL;
	long long values[5];

	assert(!library.create_counting_set("A"));
	assert(!library.register_counter("V", 0, number));
	assert(!library.register_counter_cb("C", 0, twice, number));
	assert(PAPI_library_init(PAPI_VER_CURRENT) > 0 && !PAPI_create_eventset(&set));
	for (auto name :
	     { "sde:::X::A", "sde:::X::V", "sde:::X::C", "sde:::X::R:CNT", "sde:::X::S" })
		assert(!PAPI_add_named_event(set, name));
	assert(!PAPI_start(set));
	--(++(*counter += 5));
	number = 4;
	assert(!recorder->record(number) && !elements->insert(number, 0));
	assert(!elements->remove(sizeof(number), number, 0) && !PAPI_stop(set, values));
	assert(values[0] == 5 && values[1] == 3 && values[2] == 6 && values[3] == 1 && !values[4]);
	PAPI_shutdown();
}
