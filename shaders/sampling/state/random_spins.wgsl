// Random spins of more than one bit.
#include "sampling/slot_random.wgsl"
#include "sampling/spins/" ~ kind ~ ".wgsl"

struct Params { key: vec2u }
var<uniform> params: Params;
var<storage, read_write> spins: array<u32>;

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    let slot = flat_index(invocation) % job.slots;
    let word = flat_index(invocation) / job.slots;
    if word >= job.words { return; }
    let random = slot_random(word, slot, 0u, params.key);
#if spin_bits == 8
    var bytes = 0u;
#for lane in range(4)
    bytes |= ((mul_wide(random[{{ lane }}], {{ states }}u).y + {{ first_value % 256 }}u) & 255u) << {{ 8 * lane }}u;
#endfor
    spins[word * job.slots + slot] = bytes;
#else
    let spin = random_spin(random.xy);
#for plane in range(planes)
    spins[spin_index(word, {{ plane }}u, slot)] = bitcast<u32>(spin[{{ plane }}]);
#endfor
#endif
}
