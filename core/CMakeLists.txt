harmonium_library(base base absl::statusor absl::strings absl::flat_hash_map Iconv::Iconv
                  Threads::Threads)
harmonium_library(anneal anneal harmonium_base)
harmonium_library(quadratic quadratic harmonium_anneal hwy::hwy)
harmonium_library(tour tour harmonium_quadratic absl::flat_hash_set)
harmonium_library(constraints constraints harmonium_anneal absl::flat_hash_set absl::inlined_vector
                  hwy::hwy harmonium::cadical)
harmonium_library(harmony harmony harmonium_quadratic absl::flat_hash_set absl::inlined_vector)
harmonium_library(formats formats harmonium_constraints harmonium_harmony harmonium_tour
                  harmonium::csv)

add_library(harmonium_core INTERFACE)
target_link_libraries(harmonium_core INTERFACE harmonium_formats)
add_library(harmonium::core ALIAS harmonium_core)
