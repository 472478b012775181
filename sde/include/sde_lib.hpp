/* SPDX-License-Identifier: BSD-3-Clause */
/* Software-defined events for C++11 and later. See papi_sde(3). */
#ifndef PAPI_SDE_LIB_HPP
#define PAPI_SDE_LIB_HPP

#include <exception>
#include <new>
#include <stdexcept>
#include <type_traits>

#include "sde_lib.h"

namespace papi_sde
{
namespace detail
{
/* Maps a C++ type to its PAPI_SDE_* code. A counter of an unsupported type does not compile. */
template <typename T, typename = void> struct type_code;
template <typename T>
struct type_code<T, typename std::enable_if<std::is_integral<T>::value &&
					    sizeof(T) == sizeof(long long)>::type>
    : std::integral_constant<int, PAPI_SDE_long_long> {
};
template <> struct type_code<int> : std::integral_constant<int, PAPI_SDE_int> {
};
template <> struct type_code<double> : std::integral_constant<int, PAPI_SDE_double> {
};
template <> struct type_code<float> : std::integral_constant<int, PAPI_SDE_float> {
};

/* Wraps a C handle. It does not own the event, so destroying it unregisters nothing. */
class Event
{
      protected:
	void *handle = nullptr;

	static void require(int result)
	{
		if (result != SDE_OK)
			throw std::runtime_error(
				"libsde refused the event; PAPI_VERBOSE=1 shows why");
	}
};

template <typename Made, typename... Arguments> Made *make_or_null(Arguments... arguments)
{
	try {
		return new Made(arguments...);
	} catch (const std::exception &) {
		return nullptr;
	}
}
} // namespace detail

class PapiSde
{
	papi_handle_t library;

      public:
	struct CreatedCounter : private detail::Event {
		CreatedCounter(papi_handle_t owner, const char *name, int mode)
		{
			require(papi_sde_create_counter(owner, name, mode, &handle));
		}

		template <typename T> int increment(const T &amount)
		{
			return papi_sde_inc_counter(handle, static_cast<long long>(amount));
		}

		int reset()
		{
			return papi_sde_reset_counter(handle);
		}
	};

	struct Recorder : private detail::Event {
		Recorder(papi_handle_t owner, const char *name, size_t size,
			 papi_sde_compare_t compare)
		{
			require(papi_sde_create_recorder(owner, name, size, compare, &handle));
		}

		template <typename T> int record(const T &value)
		{
			return papi_sde_record(handle, sizeof(value), &value);
		}

		int reset()
		{
			return papi_sde_reset_recorder(handle);
		}
	};

	struct CountingSet : private detail::Event {
		CountingSet(papi_handle_t owner, const char *name)
		{
			require(papi_sde_create_counting_set(owner, name, &handle));
		}

		template <typename T>
		int insert(size_t key_size, const T &element, uint32_t type_id)
		{
			return papi_sde_counting_set_insert(handle, sizeof(element), key_size,
							    &element, type_id);
		}

		template <typename T> int insert(const T &element, uint32_t type_id)
		{
			return insert(sizeof(element), element, type_id);
		}

		template <typename T>
		int remove(size_t key_size, const T &element, uint32_t type_id)
		{
			return papi_sde_counting_set_remove(handle, key_size, &element, type_id);
		}
	};

	PapiSde(const char *library_name) : library(papi_sde_init(library_name))
	{
	}

	template <typename T> int register_counter(const char *name, int mode, T &variable)
	{
		return papi_sde_register_counter(library, name, mode, detail::type_code<T>::value,
						 &variable);
	}

	template <typename T, typename Argument>
	int register_counter_cb(const char *name, int mode, T (*callback)(Argument *),
				Argument &argument)
	{
		if (!std::is_integral<T>::value || sizeof(T) != sizeof(long long))
			return SDE_EINVAL;
		/*
		 * Cast through void (*)(), which converts to any function type without a warning.
		 */
		auto untyped = reinterpret_cast<void (*)()>(callback);

		return papi_sde_register_counter_cb(library, name, mode, PAPI_SDE_long_long,
						    reinterpret_cast<papi_sde_fptr_t>(untyped),
						    &argument);
	}

	int unregister_counter(const char *name)
	{
		return papi_sde_unregister_counter(library, name);
	}

	int describe_counter(const char *name, const char *description)
	{
		return papi_sde_describe_counter(library, name, description);
	}

	int add_counter_to_group(const char *name, const char *group_name, uint32_t operation)
	{
		return papi_sde_add_counter_to_group(library, name, group_name, operation);
	}

	/*
	 * The create_*() methods return an object that the caller deletes, or nullptr on failure.
	 */
	CreatedCounter *create_counter(const char *name, int mode)
	{
		return detail::make_or_null<CreatedCounter>(library, name, mode);
	}

	Recorder *create_recorder(const char *name, size_t size, papi_sde_compare_t compare)
	{
		return detail::make_or_null<Recorder>(library, name, size, compare);
	}

	CountingSet *create_counting_set(const char *name)
	{
		return detail::make_or_null<CountingSet>(library, name);
	}
};

template <typename T>
PapiSde::CreatedCounter &operator+=(PapiSde::CreatedCounter &counter, T amount)
{
	counter.increment(amount);
	return counter;
}

inline PapiSde::CreatedCounter &operator++(PapiSde::CreatedCounter &counter)
{
	return counter += 1;
}

inline PapiSde::CreatedCounter &operator--(PapiSde::CreatedCounter &counter)
{
	return counter += -1;
}
} // namespace papi_sde

#endif
