add_executable(floor peers/floor.cpp)
target_link_libraries(floor PRIVATE project_options shm::webhook)
