// Prints the seconds that each batch of calls of @kernel takes, and then a digest of its output.
func.func private @rtclock() -> f64

func.func @main() {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %bytes = arith.constant BYTES : index
  %batches = arith.constant BATCHES : index
  %calls = arith.constant CALLS : index
  %source = memref.alloc() {alignment = 64} : memref<BYTESxi8>
  %result = memref.alloc() {alignment = 64} : memref<BYTESxi8>

  // Bytes from 56 to 68 make ordinary floats.
  %span = arith.constant 13 : index
  %least = arith.constant 56 : index
  scf.for %i = %zero to %bytes step %one {
    %turn = arith.divui %i, %span : index
    %mixed = arith.muli %i, %turn : index
    %step = arith.remui %mixed, %span : index
    %number = arith.addi %least, %step : index
    %byte = arith.index_cast %number : index to i8
    memref.store %byte, %source[%i] : memref<BYTESxi8>
    memref.store %byte, %result[%i] : memref<BYTESxi8>
  }

  %in = memref.view %source[%zero][] : memref<BYTESxi8> to memref<INPUT>
  %out = memref.view %result[%zero][] : memref<BYTESxi8> to memref<OUTPUT>
  scf.for %batch = %zero to %batches step %one {
    %start = func.call @rtclock() : () -> f64
    scf.for %call = %zero to %calls step %one {
      func.call @kernel(%in, %out) : (memref<INPUT>, memref<OUTPUT>) -> ()
      // Otherwise LLVM sees that one call does as much as many.
      llvm.inline_asm has_side_effects "", "~{memory}" : () -> ()
    }
    %end = func.call @rtclock() : () -> f64
    %seconds = arith.subf %end, %start : f64
    vector.print %seconds : f64
  }

  %prime = arith.constant 1000003 : index
  %digest = scf.for %i = %zero to %bytes step %one iter_args(%sum = %zero) -> index {
    %byte = memref.load %result[%i] : memref<BYTESxi8>
    %number = arith.index_cast %byte : i8 to index
    %shifted = arith.muli %sum, %prime : index
    %next = arith.addi %shifted, %number : index
    scf.yield %next : index
  }
  vector.print %digest : index
  return
}
