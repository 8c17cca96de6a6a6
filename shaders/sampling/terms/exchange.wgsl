// The scaled coupling of a link, in -J pair(s, s').
#if by_formula
fn link_coupling(k: u32, chain: u32) -> f32 { return boltzmann.exchange; }
#else
fn link_coupling(k: u32, chain: u32) -> f32 { return boltzmann.scale * coupling_of(links[k], {{ "sample_of(chain)" if disordered else "0u" }}); }
#endif
