// Swaps the spins of each masked chain with the next chain's. A pair may straddle two words; pairs share no
// bits, so atomic XOR lets both words' invocations work at once.
#include "sampling/state/job.wgsl"

var<storage, read> masks: array<u32>;
var<storage, read_write> spins: array<atomic<u32>>;

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    let size = PLANES * job.slots;
    let word = flat_index(invocation) / job.quads / PLANES;
    if word >= job.words || masks[word] == 0u { return; }
    let mask = masks[word];
    let straddles = mask >> 31u == 1u;
    let first = word * size + flat_index(invocation) % (size / 4u);
#for k in range(4)
    let index{{ k }} = first + {{ k }}u * (size / 4u);
    let own{{ k }} = atomicLoad(&spins[index{{ k }}]);
    var next{{ k }} = 0u;
    if straddles { next{{ k }} = atomicLoad(&spins[index{{ k }} + size]); }
#endfor
#for k in range(4)
    {
#if lanes == 1
        let difference = own{{ k }} ^ next{{ k }};
        atomicXor(&spins[index{{ k }}], difference);
#else
        let difference = (own{{ k }} ^ ((own{{ k }} >> BITS) | (next{{ k }} << (32u - BITS)))) & mask;
        atomicXor(&spins[index{{ k }}], difference | (difference << BITS));
#endif
        if straddles { atomicXor(&spins[index{{ k }} + size], difference >> (32u - BITS)); }
    }
#endfor
}
