// flags: --unroll
// In the first trip the step would be a constant 0, so the loop stays.
func.func @computed_step(%steps: vector<2xindex>, %n: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  scf.for %i = %zero to %two step %one {
    %end = vector.extract %steps[%i] : index from vector<2xindex>
    %by = arith.muli %i, %two : index
    scf.parallel (%j) = (%zero) to (%end) step (%by) {
    }
  }
  return
}

// So would the counter itself.
func.func @counter(%ends: vector<2xindex>) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  scf.for %i = %zero to %two step %one {
    %end = vector.extract %ends[%i] : index from vector<2xindex>
    scf.parallel (%j) = (%zero) to (%end) step (%i) {
    }
  }
  return
}

// These steps are 1 and 2, so the loop goes.
func.func @good_steps(%ends: vector<2xindex>) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  scf.for %i = %zero to %two step %one {
    %end = vector.extract %ends[%i] : index from vector<2xindex>
    %by = arith.addi %i, %one : index
    scf.parallel (%j) = (%zero) to (%end) step (%by) {
    }
  }
  return
}

// The result of the loop would be a step of 0.
func.func @result(%n: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %steps = arith.constant dense<[4, 0]> : vector<2xindex>
  %last = scf.for %i = %zero to %two step %one iter_args(%a = %one) -> index {
    %next = vector.extract %steps[%i] : index from vector<2xindex>
    scf.yield %next : index
  }
  scf.parallel (%j) = (%zero) to (%n) step (%last) {
  }
  return
}

// The absent value may not come from the block of its op.
func.func @absent(%v: vector<2xf32>, %x: f32, %m: memref<2xf32>) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  scf.for %i = %zero to %two step %one {
    %lane = vector.extract %v[%i] : f32 from vector<2xf32>
    %r = sparse_tensor.unary %lane : f32 to f32 present = {} absent = {
      sparse_tensor.yield %x : f32
    }
    memref.store %r, %m[%i] : memref<2xf32>
  }
  return
}
