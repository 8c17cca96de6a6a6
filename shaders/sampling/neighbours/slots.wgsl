// The links of one slot, for spins of more than one bit: by formula on a clean torus, or else from the sparse table.
#include "sampling/boltzmann.wgsl"
#include "sampling/terms/exchange.wgsl"
#include "sampling/terms/field.wgsl"
#if by_formula

const HALF = {{ slots // 2 }}u;  // each colour is an array of half rows
const ROW = {{ torus[-1] // 2 }}u;

fn degree_of(slot: u32) -> u32 { return {{ 2 * torus | length }}u; }
fn link_at(slot: u32, j: u32) -> u32 { return j; }

fn linked_slot(slot: u32, k: u32) -> u32 {
    var parity = u32(slot >= HALF);
    let own = slot - parity * HALF;
    let facing = own + HALF - parity * HALF;
#for side in torus[:-1]
#set stride = 4 * strides[loop.index0]
    {
        let coordinate = own / {{ stride }}u{{ "" if loop.first else " % " ~ side ~ "u" }};
        parity ^= coordinate;
        if k == {{ 2 * loop.index0 }}u { return facing + select({{ stride }}u, {{ 2 ** 32 - (side - 1) * stride }}u, coordinate == {{ side - 1 }}u); }
        if k == {{ 2 * loop.index0 + 1 }}u { return facing - select({{ stride }}u, {{ 2 ** 32 - (side - 1) * stride }}u, coordinate == 0u); }
    }
#endfor
    // On the last axis, one link stays in its pair of sites and one leaves it.
    if k % 2u == 0u { return facing; }
    let x = own % ROW;
    return facing - x + (x + select(ROW - 1u, 1u, (parity & 1u) == 1u)) % ROW;
}
#else
#include "sampling/neighbours/sparse.wgsl"

fn linked_slot(slot: u32, k: u32) -> u32 { return links[k].x; }
#endif
