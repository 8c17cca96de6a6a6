// Gives each chain its parent's spins. An invocation fills four slots of one word, or one slot of a bundle.
#include "sampling/state/job.wgsl"

var<storage, read> parents: array<u32>;
var<storage, read> before: array<vec4u>;
var<storage, read_write> spins: array<vec4u>;

// Padding chains stay.
fn parent_of(chain: u32) -> u32 { return select(chain, parents[min(chain, job.chains - 1u)], chain < job.chains); }

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    let index = flat_index(invocation);
    let size = PLANES * job.quads * BUNDLE;
    let word = index / size * BUNDLE;
    if word >= job.words { return; }
    var packed = vec4u();
#if bundle > 1
#for k in range(bundle)
    let parent{{ k }} = parent_of(word + {{ k }}u);
    packed[{{ k }}] = before[parent{{ k }} / BUNDLE * size + index % size][parent{{ k }} % BUNDLE];
#endfor
#else
    for (var lane = 0u; lane < LANES; lane++) {
        let chain = word * LANES + lane;
        let parent = parent_of(chain);
        let moved = before[parent / LANES * size + index % size] >> vec4u(parent % LANES * BITS) << vec4u(lane * BITS);
        packed |= moved & vec4u(lane_mask(chain));
    }
#endif
    spins[index] = packed;
}
