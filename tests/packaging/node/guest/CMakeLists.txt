# SPDX-License-Identifier: BSD-3-Clause
cmake_minimum_required(VERSION 3.12)
project(count C)
find_package(PAPI 7.0 REQUIRED)
add_executable(count count.c)
target_link_libraries(count PAPI::PAPI)
