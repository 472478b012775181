/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Getting roofs: from the files that keep them for each type of node, or by measuring. Every JSON
 * value that these functions return is a new reference. Roofs that are in a file name it in "file".
 */
#ifndef PAPI_ROOFLINE_STORE_H
#define PAPI_ROOFLINE_STORE_H

#include "roofs.h"

#define DEFAULT_MEASURING_SECONDS 10

/*
 * Returns the type of this node, as an object to be stored with results. Its member "used" describes
 * the CPUs that the calling thread may use. Starts libpapi if necessary, and exits on an error.
 */
json_t *describe_node(void);

/*
 * Returns the stored roofs that best fit @threads threads on each node of type @node: those for the
 * same CPUs if they have room for the threads, and otherwise those of the most cores. Members of
 * @node may be missing, so { "model": PAPI_get_hardware_info()->model_string } is enough while only
 * one type of node has that model. Damaged files get a warning.
 *
 * If there are none, returns NULL and sets *@why_not to a new string with the cause and the remedy.
 */
json_t *load_roofs(const json_t *node, int threads, char **why_not);

/*
 * Returns the roofs of the CPUs that the calling thread may use. They are measured for about
 * @seconds and stored, if @must_measure is set or the stored ones are missing or in doubt. Exits on
 * an error.
 */
json_t *obtain_roofs(bool must_measure, int seconds);

/* For obtain_roofs(): the stored roofs for exactly @node, or NULL; and storing new ones. */
json_t *load_own_roofs(const json_t *node);
void store_roofs(json_t *roofs, bool replaces_sound_ones);

#endif
