// Counts the broken bonds of each shell, over the links of every `count`-th quad below `length`.
#include "sampling/measure/segments.wgsl"
#include "sampling/dispatch/global.wgsl"
#include "sampling/neighbours/packed.wgsl"

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
#include "sampling/measure/own_segment.wgsl"
#for shell in shells
    {
        var sum = LaneCounts();
        for (var quad = segment; quad < params.length; quad += params.count) {
            let own = load_quad(word, quad);
#for k in range(shell.first_link, shell.first_link + shell.degree)
#if torus and not shell.gaps
            sum = count_lanes(sum, own ^ seen(word, quad, {{ k }}u));
#else
            sum = count_with_gaps(sum, own ^ seen(word, quad, {{ k }}u), absent(word, quad, {{ k }}u));
#endif
#endfor
        }
        store_counts(word, {{ loop.index0 }}u * params.count + segment, sum);
    }
#endfor
}
