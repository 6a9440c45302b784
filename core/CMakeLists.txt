harmonium_headers(core absl::statusor Threads::Threads)

harmonium_library(base core base absl::statusor absl::strings absl::flat_hash_map Iconv::Iconv
                  Threads::Threads)
harmonium_library(anneal core anneal harmonium_base)
harmonium_library(geometry core geometry harmonium_base)
harmonium_library(tables core tables harmonium_base absl::flat_hash_set absl::str_format harmonium::csv)
harmonium_library(quadratic core quadratic harmonium_anneal hwy::hwy)
harmonium_library(tour core tour harmonium_geometry harmonium_quadratic absl::flat_hash_set)

# A constraint model can be built and checked without linking any solver.
harmonium_library(constraint_model core constraints/model harmonium_base absl::flat_hash_set
                  absl::inlined_vector)
set(solvers conflict kernels local portfolio propagation sat special tactic)
list(TRANSFORM solvers PREPEND constraints/)
harmonium_library(constraints core "${solvers}" harmonium_constraint_model harmonium_anneal hwy::hwy
                  harmonium::cadical)

harmonium_library(completion core completion harmonium_quadratic absl::flat_hash_set
                  absl::inlined_vector)
harmonium_library(formats core formats harmonium_completion harmonium_constraints harmonium_tables
                  harmonium_tour)

add_library(harmonium_core INTERFACE)
target_link_libraries(harmonium_core INTERFACE harmonium_formats)
add_library(harmonium::core ALIAS harmonium_core)
