// The sums of order.wgsl for Potts spins of many states, at a cost that does not grow with their number.
// A workgroup takes a chunk of one word's quads, and adds each site's weights to the bins of its state.
#include "sampling/state/one_spin.wgsl"
#include "sampling/nearest.wgsl"
#include "sampling/measure/quads.wgsl"

struct Params { chunks: u32 }
var<uniform> params: Params;
var<storage, read_write> partials: array<i32>;  // [wave][state][chain][chunk]

const STATES = {{ states }}u;
const WAVES = {{ waves }}u;
const BINS = STATES + 1u;  // the last has the sum of all
var<workgroup> bins: array<atomic<i32>, LANES * WAVES * BINS>;

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    let group = flat_group(invocation.group, invocation.groups);
    let chunk = group % params.chunks;
    let chain = group / params.chunks * LANES + invocation.local % LANES;
    if group / params.chunks >= job.words { return; }
    for (var k = invocation.local; k < LANES * WAVES * BINS; k += GROUP) { atomicStore(&bins[k], 0); }
    workgroupBarrier();

    // In an ordered phase all would wait for one bin, so each invocation keeps the sums of its first state to itself.
    const WIDTH = GROUP / LANES;
    let row = invocation.local % LANES * WAVES * BINS;
    let first = chunk * WIDTH + invocation.local / LANES;
    let usual = spin_at(chain, 4u * min(first, job.quads - 1u));
    var own = array<i32, WAVES>();
    var total = array<i32, WAVES>();
    for (var quad = first; quad < job.quads; quad += params.chunks * WIDTH) {
        let four = quad_at(chain, quad);
#for wave in range(waves)
        let weights{{ wave }} = weights_at(chain, quad, {{ wave }}u);
        total[{{ wave }}] += nearest(dot(weights{{ wave }}, vec4f(1.0)));
#endfor
#for k in range(4)
        if four[{{ k }}] == usual {
#for wave in range(waves)
            own[{{ wave }}] += nearest(weights{{ wave }}[{{ k }}]);
#endfor
        } else {
#for wave in range(waves)
            atomicAdd(&bins[row + {{ wave }}u * BINS + u32(four[{{ k }}])], nearest(weights{{ wave }}[{{ k }}]));
#endfor
        }
#endfor
    }
#for wave in range(waves)
    atomicAdd(&bins[row + {{ wave }}u * BINS + u32(usual)], own[{{ wave }}]);
    atomicAdd(&bins[row + {{ wave }}u * BINS + STATES], total[{{ wave }}]);
#endfor
    workgroupBarrier();

    if chain >= job.chains { return; }
    for (var k = invocation.local / LANES; k < WAVES * STATES; k += WIDTH) {
        let inside = atomicLoad(&bins[row + k / STATES * BINS + k % STATES]);
        let outside = atomicLoad(&bins[row + k / STATES * BINS + STATES]) - inside;
        let sum = component(0, 0u) * f32(inside) + component(0, 1u) * f32(outside);
        partials[(k * job.chains + chain) * params.chunks + chunk] = i32(round(sum));
    }
}
