// The first level of measuring any kind of spin. An invocation sums over a chunk of the items, for TOGETHER chains.
// The family's file adds to `sums`, in add_item(chain, item, variant); or in add_bond(chain, bond), where bonds come
// in runs that share their near end (see bond_runs.py), and then in add_site(chain, site, place, spin).
#include "sampling/state/one_spin.wgsl"
#include "sampling/nearest.wgsl"

struct Params { items: u32, runs: u32, chunks: u32, variants: u32{% for name, is_linear in all_terms if not is_linear %}, {{ name }}: i32{% endfor %} }
var<uniform> params: Params;
var<storage, read_write> partials: array<i32>;  // [sum][variant][chain][chunk]

const TOGETHER = {{ together }}u;
const ABREAST = {{ abreast }}u;  // neighbouring invocations that take the same items, and so share their loads
const RUN = {{ run }}u;
alias Sums = array<i32, {{ width }}>;
var<private> sums: Sums;

// `index` is its column in the family's tables. A bond that only fills up a run has both ends in one place.
struct Bond { index: u32, ends: vec2u, near: Spin, far: Spin }
#if run
var<storage, read> run_ends: array<u32>;  // [end][run]: the near end, then each far one
#endif

fn spins_at(first: u32, place: u32) -> array<Spin, TOGETHER> {
#if together > 1 and lanes > 1
    let word = array(word_at(spin_index(first / LANES, 0u, place)) >> (first % LANES * BITS));
    return array({% for c in range(together) %}spin_in(word, {{ c }}u * BITS), {% endfor %});
#elif together > 1 and bundle > 1
#for plane in range(planes)
    let part{{ plane }} = spins[(first / BUNDLE * PLANES + {{ plane }}u) * job.slots + place];
#endfor
    return array({% for c in range(together) %}spin_in(array({% for plane in range(planes) %}part{{ plane }}[{{ c }}], {% endfor %}), 0u), {% endfor %});
#else
    return array({% for c in range(together) %}spin_at(min(first + {{ c }}u, job.chains - 1u), place), {% endfor %});
#endif
}

#include family

#macro for_each_chain()
#for c in range(together)
        sums = sums{{ c }};
        {{ caller(c) }}
        sums{{ c }} = sums;
#endfor
#endmacro

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    let index = flat_index(invocation);
    let chunk = index / ABREAST % params.chunks;
    let task = index / ABREAST / params.chunks;
    let variant = {{ "task % params.variants" if has_variants else "0u" }};
    let first = (task / params.variants * ABREAST + index % ABREAST) * TOGETHER;
    if first >= job.chains { return; }
    take_sample_of(first);
#for c in range(together)
    var sums{{ c }} = Sums();
#endfor
    // Runs and sites go through the lattice side by side, so that its spins come from memory once.
    for (var item = chunk; item < max(params.runs, params.items); item += params.chunks) {
#if run
        if item < params.runs {
            let near_end = run_ends[item];
            let near = spins_at(first, near_end);
#for k in range(run)
            let ends{{ k }} = vec2u(near_end, run_ends[{{ k + 1 }}u * params.runs + item]);
            let far{{ k }} = spins_at(first, ends{{ k }}.y);
#call(c) for_each_chain()
            add_bond(first + {{ c }}u, Bond({{ k }}u * params.runs + item, ends{{ k }}, near[{{ c }}], far{{ k }}[{{ c }}]));
#endcall
#endfor
        }
#endif
#if items_are
        if item < params.items {
#if items_are == "sites"
            let place = place_of(item);
            let here = spins_at(first, place);
#endif
#call(c) for_each_chain()
#if items_are == "sites"
            add_site(first + {{ c }}u, item, place, here[{{ c }}]);
#else
            add_item(first + {{ c }}u, item, variant);
#endif
#endcall
        }
#endif
    }
#for c in range(together)
    if first + {{ c }}u >= job.chains { return; }
#for k in range(width)
    partials[(({{ k }}u * params.variants + variant) * job.chains + first + {{ c }}u) * params.chunks + chunk] = sums{{ c }}[{{ k }}];
#endfor
#endfor
}
