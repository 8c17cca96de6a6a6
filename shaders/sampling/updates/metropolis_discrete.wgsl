// Metropolis for discrete spins. In the product of a random number and the count of other states,
// the high word picks the proposal and the low word decides on it.
#include "sampling/updates/discrete.wgsl"

fn update(word: u32, slot: u32, step: u32, key: vec2u) {
    let at = neighbourhood_of(word, slot);
    let old = values_of(load_slot(word, slot));
    let random = slot_random(word, slot, step, key);
    let moved = old + 1 + vec4i(high_words(random, vec4u(STATES - 1)));
    let proposed = select(moved, moved - STATES, moved >= vec4i(FIRST + STATES));
    var chance = weights(minus_energies(at, old) - minus_energies(at, proposed), word);
#if states == 2
    chance -= chance / 4u;
#endif
    store_slot(word, slot, bytes_of(select(old, proposed, random * u32(STATES - 1) / 2u < chance)));
}
