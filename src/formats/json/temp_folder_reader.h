#pragma once

#include "formats/json/json_view.h"
#include "shm_injector/workload.h"

/// Reads the fields that show where a container keeps its temporary files. An odd value in one of
/// these fields, as a template may have, is no reason to withhold the volume, so nothing here
/// throws.
namespace shm_injector {

void read_temp_folder_fields(JsonView source, Container& container);
void read_temp_folder_fields(JsonView source, Volume& volume);

}  // namespace shm_injector
