// The scaled coupling of a link, in -J pair(s, s').
#if "exchange" in table_starts
#include "sampling/terms/tensor_exchange.wgsl"

// With tensors, the field that a link's far end makes, not yet scaled.
// Its second word is a row of their table, or with disorder twice the bond, plus 1 if it is walked backwards.
fn link_field(k: u32, chain: u32, other: Spin) -> Spin {
    let link = links[k].y;
#if disordered
    let strength = couplings[sample_of(chain) * job.bonds + link / 2u];
    return strength * tensor_times(tensor_row(link / 2u) + link % 2u, other);
#else
    return tensor_norm(link) * tensor_times(link, other);
#endif
}
#elif by_formula
fn link_coupling(k: u32, chain: u32) -> f32 { return boltzmann.exchange; }
#else
fn link_coupling(k: u32, chain: u32) -> f32 { return boltzmann.scale * coupling_of(links[k], sample_of(chain)); }
#endif
