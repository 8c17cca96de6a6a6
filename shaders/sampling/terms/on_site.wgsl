// The model's terms that are not linear in a spin. Each gives <name>(spin), and finds its table from table_starts.<name>.
#if table_starts
var<storage, read> term_tables: array<f32>;
#endif
#if "exchange" in table_starts or "anisotropy_rows" in table_starts

// A 3 × 3 matrix of the tables, by rows, times a spin.
fn matrix_times(start: u32, spin: Spin) -> Spin {
    return Spin(
#for row in range(3)
        dot(Spin({% for k in range(3) %}term_tables[start + {{ 3 * row + k }}u], {% endfor %}), spin),
#endfor
    );
}
#endif
#for name in on_site
#include "sampling/terms/" ~ name ~ ".wgsl"
#endfor
