import { StandInHub } from './hub';

const [LAYERS, EXPERTS, HIDDEN, INNER, VOCABULARY, HEADS, KV_HEADS, HEAD] = [61, 384, 7168, 2048, 163_840, 64, 8, 128];

function* shapes(): Generator<[string, number[]]> {
  yield ['model.embed_tokens', [VOCABULARY, HIDDEN]];
  for (let number = 0; number < LAYERS; number++) {
    const layer = `model.layers.${number}`;
    yield [`${layer}.input_layernorm`, [HIDDEN]];
    yield [`${layer}.self_attn.q_proj`, [HEADS * HEAD, HIDDEN]];
    yield [`${layer}.self_attn.k_proj`, [KV_HEADS * HEAD, HIDDEN]];
    yield [`${layer}.self_attn.v_proj`, [KV_HEADS * HEAD, HIDDEN]];
    yield [`${layer}.self_attn.o_proj`, [HIDDEN, HEADS * HEAD]];
    yield [`${layer}.post_attention_layernorm`, [HIDDEN]];
    yield [`${layer}.mlp.gate`, [EXPERTS, HIDDEN]];
    for (let expert = 0; expert < EXPERTS; expert++) {
      yield [`${layer}.mlp.experts.${expert}.gate_proj`, [INNER, HIDDEN]];
      yield [`${layer}.mlp.experts.${expert}.up_proj`, [INNER, HIDDEN]];
      yield [`${layer}.mlp.experts.${expert}.down_proj`, [HIDDEN, INNER]];
    }
  }
  yield ['model.norm', [HIDDEN]];
  yield ['lm_head', [VOCABULARY, HIDDEN]];
}

/** A Hub with a model of 61 layers × 384 experts and a trillion parameters, of which only the header exists. */
export function giantHub(): StandInHub {
  const header: Record<string, object> = {};
  let offset = 0;
  for (const [module, shape] of shapes()) {
    const end = offset + shape.reduce((bytes, side) => bytes * side, 2);
    header[`${module}.weight`] = { dtype: 'BF16', shape, data_offsets: [offset, end] };
    offset = end;
  }
  const json = Buffer.from(JSON.stringify(header));
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(json.length));
  const config = {
    model_type: 'qwen3_moe',
    num_hidden_layers: LAYERS,
    num_experts: EXPERTS,
    num_experts_per_tok: 8,
    hidden_size: HIDDEN,
    vocab_size: VOCABULARY,
    num_attention_heads: HEADS,
    num_key_value_heads: KV_HEADS,
    head_dim: HEAD,
  };
  const start = Buffer.concat([length, json]);
  return new StandInHub(start, { 'config.json': JSON.stringify(config) }, start.length + offset);
}
