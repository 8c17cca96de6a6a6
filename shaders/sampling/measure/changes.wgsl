// Counts, on every `stride`-th site, the spins that differ from an earlier copy.
#include "sampling/state/one_spin.wgsl"
#include "sampling/state/places.wgsl"

struct Params { stride: u32, parts: u32 }
var<uniform> params: Params;
var<storage, read> before: array<u32>;
var<storage, read_write> counters: array<atomic<u32>>;

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    let index = flat_index(invocation);
    let part = index / LANES % params.parts;
    let chain = index / LANES / params.parts * LANES + index % LANES;
    if chain >= job.chains { return; }
    var changed = 0u;
    for (var site = part * params.stride; site < job.sites; site += params.parts * params.stride) {
        let place = place_of(site);
        var difference = 0u;
#for plane in range(planes)
        {
            let address = address_of(chain, {{ plane }}u, place);
            difference |= (spins[address.x] ^ before[address.x]) >> address.y;
        }
#endfor
        changed += u32((difference & {{ 2 ** spin_bits - 1 }}u) != 0u && occupied(chain, place) != 0.0);
    }
    atomicAdd(&counters[chain], changed);
}
