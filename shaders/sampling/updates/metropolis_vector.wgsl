// Metropolis for unit vectors.
#include "sampling/updates/vector.wgsl"

fn renewed(old: Spin, field: Spin, chain: u32, random: vec4u) -> Spin {
    let proposed = unit(proposal(old, boltzmann.chains[chain].width, random.xy));
    return select(old, proposed, accepts(dot(field, old - proposed) + on_site_change(old, proposed), chain, random.z));
}
