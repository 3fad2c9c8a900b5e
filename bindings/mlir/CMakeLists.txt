# cmake -S bindings/mlir -B build -DMLIR_DIR=/usr/lib/llvm-22/lib/cmake/mlir && cmake --build build
cmake_minimum_required(VERSION 3.21)
project(Lanefold LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
if(CMAKE_BUILD_TYPE STREQUAL "Debug")
  set(default_profile dev)
else()
  set(default_profile release)
endif()
set(LANEFOLD_CARGO_PROFILE "" CACHE STRING "Cargo's profile: by default dev in a Debug build, and else release")
set(LANEFOLD_CARGO_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds")
option(LANEFOLD_MIMALLOC "Allocate with mimalloc, which is faster, but hidden from leak checkers" ON)

find_package(MLIR REQUIRED CONFIG)
find_package(Threads REQUIRED)
find_program(LANEFOLD_CARGO cargo HINTS ENV HOME PATH_SUFFIXES .cargo/bin REQUIRED)

# Cargo knows best whether there is anything to do, so it always runs.
set(profile "${LANEFOLD_CARGO_PROFILE}")
if(NOT profile)
  set(profile ${default_profile})
endif()
string(REGEX REPLACE "^dev$" debug profile_folder "${profile}")
set(rust_archive "${CMAKE_CURRENT_BINARY_DIR}/liblanefold_c.a")
add_custom_target(LanefoldRust
  COMMAND "${LANEFOLD_CARGO}" rustc --locked --crate-type staticlib --profile ${profile}
          --target-dir "${LANEFOLD_CARGO_TARGET_DIR}" $<$<NOT:$<BOOL:${LANEFOLD_MIMALLOC}>>:--no-default-features>
  COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${LANEFOLD_CARGO_TARGET_DIR}/${profile_folder}/liblanefold_c.a"
          "${rust_archive}"
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/../c"
  BYPRODUCTS "${rust_archive}"
  COMMAND_EXPAND_LISTS VERBATIM USES_TERMINAL)
add_library(LanefoldC INTERFACE)
add_dependencies(LanefoldC LanefoldRust)
target_link_libraries(LanefoldC INTERFACE "${rust_archive}" Threads::Threads ${CMAKE_DL_LIBS} m)

# The layout of MLIR's classes depends on whether it was built with assertions.
add_library(LanefoldFlags INTERFACE)
target_compile_features(LanefoldFlags INTERFACE cxx_std_17)
target_compile_options(LanefoldFlags INTERFACE
  $<IF:$<BOOL:${LLVM_ENABLE_ASSERTIONS}>,-UNDEBUG,-DNDEBUG> $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>
  -fno-exceptions -Wall -Wextra)
separate_arguments(llvm_definitions NATIVE_COMMAND "${LLVM_DEFINITIONS}")
target_compile_options(LanefoldFlags INTERFACE ${llvm_definitions})
target_include_directories(LanefoldFlags SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
target_include_directories(LanefoldFlags INTERFACE include ../c/include)

# As one translation unit, since MLIR's headers take most of the time.
add_library(LanefoldPass STATIC lib/Apply.cpp lib/Describe.cpp lib/Parts.cpp lib/Pass.cpp lib/Tables.cpp)
set_target_properties(LanefoldPass PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD ON)
target_include_directories(LanefoldPass INTERFACE include)
target_include_directories(LanefoldPass SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
target_link_libraries(LanefoldPass PRIVATE LanefoldFlags LanefoldC)
if(TARGET MLIR AND LLVM_LINK_LLVM_DYLIB)
  target_link_libraries(LanefoldPass PUBLIC MLIR LLVM)
else()
  target_link_libraries(LanefoldPass PUBLIC MLIRArithDialect MLIRAsmParser MLIRDataLayoutInterfaces MLIRIR MLIRPass
                                            MLIRMemRefDialect MLIRSideEffectInterfaces MLIRUBDialect MLIRVectorDialect)
endif()

# The plugin links the archive alone, and takes MLIR from the program that loads it.
add_library(LanefoldPlugin MODULE lib/Plugin.cpp)
add_dependencies(LanefoldPlugin LanefoldPass)
set_target_properties(LanefoldPlugin PROPERTIES PREFIX "" LINK_DEPENDS $<TARGET_FILE:LanefoldPass>)
target_link_libraries(LanefoldPlugin PRIVATE LanefoldFlags $<TARGET_FILE:LanefoldPass> LanefoldC)
if(APPLE)
  target_link_options(LanefoldPlugin PRIVATE LINKER:-undefined,dynamic_lookup LINKER:-dead_strip)
else()
  target_link_options(LanefoldPlugin PRIVATE LINKER:--exclude-libs,ALL LINKER:--gc-sections)
endif()

if(PROJECT_IS_TOP_LEVEL)
  add_executable(lanefold-embedded EXCLUDE_FROM_ALL test/Embedded.cpp)
  target_link_libraries(lanefold-embedded PRIVATE LanefoldFlags LanefoldPass)
endif()

include(GNUInstallDirs)
install(TARGETS LanefoldPass LanefoldPlugin DESTINATION "${CMAKE_INSTALL_LIBDIR}")
install(FILES "${rust_archive}" TYPE LIB)
install(DIRECTORY include/ TYPE INCLUDE)
