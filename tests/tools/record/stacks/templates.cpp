// SPDX-License-Identifier: BSD-3-Clause
/* Takes 5 page faults below a template, a lambda in a std::function, and a virtual function. */
#include <functional>
#include <memory>

#include "../work.h"

#define FRAME __attribute__((noipa))
#define KEEP_FRAME() asm volatile("" ::: "memory")

void FRAME leaf(long faults)
{
	struct work work = { 0, faults };

	WORK(work, 1);
}

namespace solver
{
struct Grid {
	static inline __attribute__((always_inline)) void fill(long faults)
	{
		leaf(faults);
		KEEP_FRAME();
	}
};

struct Method {
	virtual ~Method() = default;
	virtual void step(long faults) const = 0;
};

struct Relax : Method {
	void FRAME step(long faults) const override
	{
		Grid::fill(faults);
	}
};

template <typename T> void FRAME run(const std::function<void(T)> &function)
{
	function(5);
	KEEP_FRAME();
}
} // namespace solver

int main()
{
	std::unique_ptr<solver::Method> method = std::make_unique<solver::Relax>();

	solver::run<double>([&](double faults) { method->step(static_cast<long>(faults)); });
}
