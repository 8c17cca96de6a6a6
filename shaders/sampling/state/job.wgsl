// The sizes of a block of chains. Spins lie as [bundle][plane][slot][word of the bundle], with LANES chains in a word.
// A bundle is one word, or four chains of unit vectors, so that one load brings a neighbour's component for all four.
#include "gpu/grid.wgsl"
#include "gpu/int128.wgsl"

struct Job {
    sites: u32, slots: u32, quads: u32, bonds: u32,
    words: u32, chains: u32, temperatures: u32, replicas: u32,
    samples: u32, first_sample: u32, colours: u32, patterns: u32,
    inverse_patterns: u32,
}
var<uniform> job: Job;

const GROUP = 128u;  // invocations in a workgroup, where a kernel does not say otherwise
const LANES = {{ lanes }}u;
const BITS = 32u / LANES;
const PLANES = {{ planes }}u;
const BUNDLE = {{ bundle }}u;
const NONE = 0xFFFFFFFFu;

struct Invocation {
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) local: u32,
}

fn flat_index(invocation: Invocation) -> u32 {
    return flat_group(invocation.group, invocation.groups) * GROUP + invocation.local;
}

fn spin_index(word: u32, plane: u32, slot: u32) -> u32 {
    return ((word / BUNDLE * PLANES + plane) * job.slots + slot) * BUNDLE + word % BUNDLE;
}

// Quotient and remainder, far quicker than `/` by a variable. `inverse` is (2^32 - 1)/divisor.
fn divide(value: u32, divisor: u32, inverse: u32) -> vec2u {
    let guess = mul_wide(value, inverse).y;
    let rest = value - guess * divisor;
    return select(vec2u(guess, rest), vec2u(guess + 1u, rest - divisor), rest >= divisor);
}

// Which pattern of temperatures a word's lanes have.
fn pattern_of(word: u32) -> u32 { return divide(word, job.patterns, job.inverse_patterns).y; }

// The bits that a chain has in its word.
fn lane_mask(chain: u32) -> u32 {
    return (NONE >> (32u - BITS)) << (chain % LANES * BITS);
}

// Padding lanes count as the last sample's.
fn own_sample(chain: u32) -> u32 {
    return {{ "min(chain / (job.replicas * job.temperatures), job.samples - 1u)" if disordered else "0u" }};
}

// A kernel whose invocations have chains of one sample says which first, and then they share their loads.
#if disordered and one_sample | default(false)
var<private> taken_sample: u32;

fn take_sample_of(chain: u32) { taken_sample = own_sample(chain); }
fn sample_of(chain: u32) -> u32 { return taken_sample; }
#else
fn take_sample_of(chain: u32) {}
fn sample_of(chain: u32) -> u32 { return own_sample(chain); }
#endif

// The chain that this one's overlap is taken with: the next replica, or the first after the last.
fn partner_of(chain: u32) -> u32 {
    let size = job.replicas * job.temperatures;
    return chain - chain % size + (chain % size + job.temperatures) % size;
}
