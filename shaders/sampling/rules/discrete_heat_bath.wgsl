// The heat bath for discrete spins: three walks over the values, for the best gain, the total weight and the choice.
#include "sampling/rules/bytes.wgsl"

const END = FIRST + STATES;
const COARSE = {{ (states - 1).bit_length() }}u;

#if skips
// A value that no neighbour has gains nothing, unless it is the first, so a walk may step over all such at once.
fn next_values(word: u32, slot: u32, values: vec4i) -> vec4i {
    var next = vec4i(END);
    for (var k = first_link(slot); k < end_link(slot); k++) {
        let others = values_of(load_slot(word, linked_slot(slot, k)));
        next = select(next, min(next, others), others > values);
    }
    return next;
}
#else
fn next_values(word: u32, slot: u32, values: vec4i) -> vec4i { return values + 1; }
#endif

// `skipped` values lie between this one and the next.
struct Step { gains: vec4i, skipped: vec4u, next: vec4i }

fn step_at(at: Surroundings, word: u32, slot: u32, values: vec4i) -> Step {
    let next = next_values(word, slot, values);
    return Step(gains(at, values), vec4u(max(next - values - 1, vec4i(0))), next);
}

fn update(word: u32, slot: u32, step: u32, key: vec2u) {
    let at = surroundings_of(word, slot);
#set walk = "for (var values = vec4i(FIRST); any(values < vec4i(END));)"
    var best = vec4i(-0x40000000);
    {{ walk }} {
        let here = step_at(at, word, slot, values);
        best = select(best, max(best, here.gains), values < vec4i(END));
        best = select(best, max(best, vec4i(0)), here.skipped > vec4u(0u));
        values = here.next;
    }

    var plain = {{ "weights(best, word)" if skips else "vec4u(0u)" }};
    var fine = vec4u(0u);
    var coarse = vec4u(0u);
    {{ walk }} {
        let here = step_at(at, word, slot, values);
        let own = select(vec4u(0u), weights(best - here.gains, word), values < vec4i(END));
        fine += own + here.skipped * plain;
        coarse += (own >> vec4u(COARSE)) + here.skipped * (plain >> vec4u(COARSE));
        values = here.next;
    }
    let fits = coarse < vec4u((1u << (32u - COARSE)) - u32(STATES));
    let shift = select(vec4u(COARSE), vec4u(0u), fits);
    plain >>= shift;

    let drawn = high_words(philox(vec4u(slot, word, step, 0u), key) & vec4u(~1u), select(coarse, fine, fits));
    var chosen = vec4i(FIRST);
    var excess = vec4u(0u);
    var below = vec4u(0u);
    {{ walk }} {
        let here = step_at(at, word, slot, values);
        below += select(vec4u(0u), weights(best - here.gains, word) >> shift, values < vec4i(END));
        let passed = drawn >= below;
        excess = select(excess, drawn - below, passed);
        below += here.skipped * plain;
        chosen = select(select(chosen, values + 1, passed), here.next, drawn >= below);
        excess = select(excess, vec4u(0u), drawn >= below);
        values = here.next;
    }
#if skips
    chosen += vec4i(excess / max(plain, vec4u(1u)));
#endif
    store_slot(word, slot, bytes_of(chosen));
}
