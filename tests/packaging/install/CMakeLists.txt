# SPDX-License-Identifier: BSD-3-Clause
cmake_minimum_required(VERSION 3.19)
project(client C)

foreach(unsuitable 7.3 "6...<7.2")
  find_package(PAPI ${unsuitable} QUIET)
  if(PAPI_FOUND)
    message(FATAL_ERROR "${PAPI_VERSION} was taken for ${unsuitable}")
  endif()
endforeach()
find_package(PAPI 6.0 REQUIRED)

add_executable(shared client.c)
target_link_libraries(shared ${PAPI_LIBRARIES} PAPI::sde)
add_executable(static client.c)
target_link_libraries(static PAPI::static)
add_executable(fully_static sde_client.c)
target_link_libraries(fully_static PAPI::static PAPI::sde_static -static)
