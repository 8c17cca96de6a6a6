// The model's terms that are not linear in a spin. Each gives <name>(spin), and finds its table from table_starts.<name>.
#if table_starts
var<storage, read> term_tables: array<f32>;
#endif
#for name in on_site
#include "sampling/terms/" ~ name ~ ".wgsl"
#endfor
