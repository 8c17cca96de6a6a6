// Neighbours on an even hypercubic torus, by formula. Each colour is an array of half rows.
// Links 2a and 2a + 1 go up and down axis a. On the last axis, one link stays in its pair of sites and one leaves it.
const HALF = {{ slots // 8 }}u;  // quads of one colour
const ROW = {{ torus[-1] // 8 }}u;

fn neighbour(word: u32, quad: u32, k: u32) -> vec4u {
    let colour = u32(quad >= HALF);
    let own = quad - colour * HALF;
    let facing = own + HALF - colour * HALF;
    var parity = colour;
#for side in torus[:-1]
#set stride = strides[loop.index0]
    {
        let coordinate = own / {{ stride }}u{{ "" if loop.first else " % " ~ side ~ "u" }};
        parity ^= coordinate;
        if k / 2u == {{ loop.index0 }}u {
            let up = k % 2u == 0u;
            let wraps = coordinate == select(0u, {{ side - 1 }}u, up);
            let offset = select({{ stride }}u, {{ (1 - side) * stride % 2 ** 32 }}u, wraps);
            let spin = load_quad(word, select(facing - offset, facing + offset, up));
#if folded and loop.first
            // The next strip lies in the next lane.
            let turn = vec4u(select(0u, select(31u, 1u, up), wraps));
            return (spin >> turn) | (spin << ((32u - turn) & vec4u(31u)));
#else
            return spin;
#endif
        }
    }
#endfor
    let inside = load_quad(word, facing);
    if k % 2u == 0u { return inside; }
    let odd = (parity & 1u) == 1u;
    let x = own % ROW;
    let wraps = x == select(0u, ROW - 1u, odd);
    let edge = load_slot(word, 4u * facing + select(select(NONE, 4u * ROW - 1u, wraps), select(4u, {{ (4 - torus[-1] // 2) % 2 ** 32 }}u, wraps), odd));
    return select(vec4u(edge, inside.xyz), vec4u(inside.yzw, edge), odd);
}

fn missing(quad: u32, k: u32) -> vec4u { return vec4u(0u); }
