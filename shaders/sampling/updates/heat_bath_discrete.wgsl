// The heat bath for discrete spins: three walks over the values, for the best gain, the total weight and the choice.
// A short walk is unrolled and kept in registers. A long one is worked out again each time, and needs no array.
#include "sampling/updates/discrete.wgsl"

const END = FIRST + STATES;
const COARSE = {{ (states - 1).bit_length() }}u;

#if skips
// A value that no neighbour has has no energy, unless it is the first, so a walk may step over all such at once.
fn next_values(word: u32, slot: u32, values: vec4i) -> vec4i {
    var next = vec4i(END);
    let degree = degree_of(slot);
    for (var j = 0u; j < degree; j++) {
        let others = values_of(load_slot(word, linked_slot(slot, link_at(slot, j))));
        next = select(next, min(next, others), others > values);
    }
    return next;
}
#else
fn next_values(word: u32, slot: u32, values: vec4i) -> vec4i { return values + 1; }
#endif

// `skipped` values lie between this one and the next. A lane's walk has ended where its value is END.
struct Step { values: vec4i, minus_energies: vec4i, skipped: vec4u, next: vec4i }

fn step_at(at: Neighbourhood, word: u32, slot: u32, values: vec4i) -> Step {
    let next = next_values(word, slot, values);
    return Step(values, minus_energies(at, values), vec4u({{ "max(next - values - 1, vec4i(0))" if skips else "0u" }}), next);
}

fn weights_at(here: Step, best: vec4i, word: u32) -> vec4u {
    return select(vec4u(0u), weights(best - here.minus_energies, word), here.values < vec4i(END));
}

#macro walk()
#for k in range(unrolled)
    {
        let here = step{{ k }};
{{ caller("own" ~ k) }}
    }
#else
    for (var values = vec4i(FIRST); any(values < vec4i(END));) {
        let here = step_at(at, word, slot, values);
{{ caller("weights_at(here, best, word)") }}
        values = here.next;
    }
#endfor
#endmacro

fn update(word: u32, slot: u32, step: u32, key: vec2u) {
    let at = neighbourhood_of(word, slot);
#for k in range(unrolled)
    let step{{ k }} = step_at(at, word, slot, {{ "step%d.next" % (k - 1) if k else "vec4i(FIRST)" }});
#endfor
    var best = vec4i(-0x40000000);
#call(own) walk()
        best = select(best, max(best, here.minus_energies), here.values < vec4i(END));
        best = select(best, max(best, vec4i(0)), here.skipped > vec4u(0u));
#endcall

#for k in range(unrolled)
    let own{{ k }} = weights_at(step{{ k }}, best, word);
#endfor
    var plain = {{ "weights(best, word)" if skips else "vec4u(0u)" }};  // of each skipped value
    var fine = vec4u(0u);
    var coarse = vec4u(0u);
#call(own) walk()
        let own = {{ own }};
        fine += own + here.skipped * plain;
        coarse += (own >> vec4u(COARSE)) + here.skipped * (plain >> vec4u(COARSE));
#endcall
    let fits = coarse < vec4u((1u << (32u - COARSE)) - u32(STATES));
    let shift = select(vec4u(COARSE), vec4u(0u), fits);
    plain >>= shift;

    let drawn = high_words(slot_random(word, slot, step, key) & vec4u(~1u), select(coarse, fine, fits));
    var chosen = vec4i(FIRST);
    var excess = vec4u(0u);  // how far into a run of skipped values the draw fell
    var below = vec4u(0u);
#call(own) walk()
        below += {{ own }} >> shift;
        chosen = select(chosen, here.values + 1, drawn >= below);
#if skips
        excess = select(excess, drawn - below, drawn >= below);
        below += here.skipped * plain;
        chosen = select(chosen, here.next, drawn >= below);
        excess = select(excess, vec4u(0u), drawn >= below);
#endif
#endcall
    store_slot(word, slot, bytes_of(chosen + vec4i(excess / max(plain, vec4u(1u)))));
}
