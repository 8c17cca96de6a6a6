// What the rules for unit vectors share. Each gives renewed(spin, local field, chain, random).
// A word is one chain, with a plane for each component. A clean torus is updated by quads, and all else by slots.
#include "sampling/boltzmann.wgsl"
#include "gpu/philox.wgsl"
#include "sampling/state/job.wgsl"
#include "sampling/spins/" ~ kind ~ ".wgsl"
#include "sampling/terms/on_site.wgsl"

const NO_FIELD = 1e-20;  // a squared local field below this has no direction

fn on_site_change(old: Spin, proposed: Spin) -> f32 {
    return {% for name in on_site %}{{ "+" if not loop.first }} boltzmann.{{ name }} * ({{ name }}(proposed) - {{ name }}(old)){% else %}0.0{% endfor %};
}

fn accepts(gap: f32, chain: u32, random: u32) -> bool {
    return fraction(random) <= exp(-max(boltzmann.chains[chain].beta * gap, 0.0));
}

#if by_quads
#include "sampling/neighbours/torus.wgsl"

fn update(chain: u32, quad: u32, step: u32, key: vec2u) {
#for plane in range(planes)
    let own{{ plane }} = bitcast<vec4f>(load_quad(chain * PLANES + {{ plane }}u, quad));
    let sums{{ plane }} = {% for k in range(2 * torus | length) %}{{ " + " if k }}bitcast<vec4f>(neighbour(chain * PLANES + {{ plane }}u, quad, {{ k }}u)){% endfor %};
#endfor
#if direction
    let applied = boltzmann.field * FIELD_DIRECTION;
#else
    var applied = Spin();
    applied[FIELD_AXIS] = boltzmann.field;
#endif
    // Block j has each spin's j-th number, so that only as many blocks are made as the rule takes numbers.
#for block in range(3)
    let block{{ block }} = philox(vec4u(step, chain * {{ slots // 4 }}u + quad, 0u, {{ block }}u), key);
#endfor
#for k in range(4)
    let spin{{ k }} = renewed(
        Spin({% for plane in range(planes) %}own{{ plane }}[{{ k }}], {% endfor %}),
        applied + boltzmann.exchange * Spin({% for plane in range(planes) %}sums{{ plane }}[{{ k }}], {% endfor %}),
        chain,
        vec4u({% for block in range(3) %}block{{ block }}[{{ k }}], {% endfor %}0u),
    );
#endfor
#for plane in range(planes)
    store_quad(chain * PLANES + {{ plane }}u, quad, bitcast<vec4u>(vec4f({% for k in range(4) %}spin{{ k }}[{{ plane }}], {% endfor %})));
#endfor
}
#else
#include "sampling/neighbours/slots.wgsl"

// An invocation updates one slot of `together` chains, from `first` on: one chain, or a bundle.
// Their fields are summed as the tables have them, and scaled once.
alias Spins = array<Spin, {{ together }}>;

fn load_spins(first: u32, slot: u32) -> Spins {
#for plane in range(planes)
    let part{{ plane }} = bitcast<vec4f>(vec4u(load_slot(first / {{ together }}u * PLANES + {{ plane }}u, slot)));
#endfor
    return Spins(
#for c in range(together)
        Spin({% for plane in range(planes) %}part{{ plane }}[{{ c }}], {% endfor %}),
#endfor
    );
}

fn add_link(before: Spins, first: u32, slot: u32, j: u32) -> Spins {
    let k = link_at(slot, j);
    let others = load_spins(first, linked_slot(slot, k));
    return Spins(
#for c in range(together)
#if "exchange" in table_starts
        before[{{ c }}] + link_field(k, first + {{ c }}u, others[{{ c }}]),
#else
        before[{{ c }}] + coupling_of(links[k], sample_of(first + {{ c }}u)) * others[{{ c }}],
#endif
#endfor
    );
}

fn applied_fields(first: u32, slot: u32) -> Spins {
#if direction
    let axis = FIELD_DIRECTION;
#else
    var axis = Spin();
    axis[FIELD_AXIS] = 1.0;
#endif
    return Spins({% for c in range(together) %}field_at(slot, sample_of(first + {{ c }}u)) * axis, {% endfor %});
}

// Adds the fields from every `sharers`-th link. Several links are taken at once, so that their loads overlap.
fn with_links(before: Spins, first: u32, slot: u32, first_link: u32) -> Spins {
    var fields = before;
#if degree and sharers == 1 and degree <= most_unrolled
#for j in range(degree)
    fields = add_link(fields, first, slot, {{ j }}u);
#endfor
#else
    let degree = degree_of(slot);
    var j = first_link;
    for (; j + {{ (links_at_once - 1) * sharers }}u < degree; j += {{ links_at_once * sharers }}u) {
#for k in range(links_at_once)
        fields = add_link(fields, first, slot, j + {{ k * sharers }}u);
#endfor
    }
#if not degree or degree % (links_at_once * sharers)
    for (; j < degree; j += {{ sharers }}u) { fields = add_link(fields, first, slot, j); }
#endif
#endif
    return fields;
}

// Two chains share a block for their first two numbers, and four chains one for their third.
fn numbers_of(first: u32, c: u32, slot: u32, step: u32, key: vec2u) -> vec4u {
    let member = {{ "c" if together == 4 else "first % 4u" }};
    let pair = philox(vec4u(step, (first / 4u * 2u + member / 2u) * job.slots + slot, 0u, 0u), key);
    let four = philox(vec4u(step, first / 4u * job.slots + slot, 0u, 1u), key);
    let thirds = select(four.xz, four.yw, member % 2u == 1u);
    return vec4u(select(pair.xy, pair.zw, member % 2u == 1u), select(thirds.x, thirds.y, member >= 2u), 0u);
}

fn renew(first: u32, slot: u32, old: Spins, fields: Spins, step: u32, key: vec2u) {
#if "anisotropy_rows" in table_starts
    visit(slot);
#endif
#for c in range(together)
    let spin{{ c }} = renewed(old[{{ c }}], boltzmann.scale * fields[{{ c }}], first + {{ c }}u, numbers_of(first, {{ c }}u, slot, step, key));
#endfor
#for plane in range(planes)
    store_slot(first / {{ together }}u * PLANES + {{ plane }}u, slot, Unit({% for c in range(together) %}bitcast<u32>(spin{{ c }}[{{ plane }}]), {% endfor %}));
#endfor
}

fn update(first: u32, slot: u32, step: u32, key: vec2u) {
    let old = load_spins(first, slot);  // on their way while the links are read
    renew(first, slot, old, with_links(applied_fields(first, slot), first, slot, 0u), step, key);
}
#endif
