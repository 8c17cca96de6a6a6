// Swaps the spins of each masked chain with the next chain's. A pair may straddle two words; pairs share no
// bits, so atomic XOR lets both words' invocations work at once.
#include "sampling/state/job.wgsl"

var<storage, read> masks: array<u32>;
var<storage, read_write> spins: array<atomic<u32>>;

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    let part = PLANES * job.quads;  // a quarter of a word's entries
    let index = flat_index(invocation) / BUNDLE;
    let word = index / part * BUNDLE + flat_index(invocation) % BUNDLE;
    if word >= job.words || masks[word] == 0u { return; }
    let mask = masks[word];
    let straddles = mask >> 31u == 1u;
#for k in range(4)
    let here{{ k }} = spin_index(word, 0u, index % part + {{ k }}u * part);
    let beyond{{ k }} = spin_index(word + 1u, 0u, index % part + {{ k }}u * part);
    let own{{ k }} = atomicLoad(&spins[here{{ k }}]);
    var next{{ k }} = 0u;
    if straddles { next{{ k }} = atomicLoad(&spins[beyond{{ k }}]); }
#endfor
#for k in range(4)
    {
#if lanes == 1
        atomicStore(&spins[here{{ k }}], next{{ k }});
        atomicStore(&spins[beyond{{ k }}], own{{ k }});
#else
        let difference = (own{{ k }} ^ ((own{{ k }} >> BITS) | (next{{ k }} << (32u - BITS)))) & mask;
        atomicXor(&spins[here{{ k }}], difference | (difference << BITS));
        if straddles { atomicXor(&spins[beyond{{ k }}], difference >> (32u - BITS)); }
#endif
    }
#endfor
}
