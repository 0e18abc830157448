package adapter

import (
	"slices"
	"strings"
	"testing"
)

// Each case lists stored names with their addresses, in the order that the tree should have.
var fallbackCases = map[string]string{
	"timm ResNet": `
		conv1.weight                       /conv1/weight
		bn1.weight                         /bn1/weight
		bn1.running_mean                   /bn1/running_mean
		layer1.0.conv1.weight              /layer1/layer/0/conv1/weight
		layer1.0.bn1.weight                /layer1/layer/0/bn1/weight
		layer1.0.conv2.weight              /layer1/layer/0/conv2/weight
		layer1.0.downsample.0.weight       /layer1/layer/0/downsample/0/weight
		layer2.2.conv1.weight              /layer2/layer/2/conv1/weight
		layer2.10.conv1.weight             /layer2/layer/10/conv1/weight
		fc.weight                          /fc/weight`,
	"timm ViT": `
		cls_token                          /cls_token
		patch_embed.proj.weight            /patch_embed/proj/weight
		blocks.0.norm1.weight              /layer/0/norm1/weight
		blocks.0.attn.qkv.weight           /layer/0/attn/qkv/weight
		blocks.0.attn.proj.weight          /layer/0/attn/proj/weight
		blocks.0.norm2.weight              /layer/0/norm2/weight
		blocks.0.mlp.fc1.weight            /layer/0/mlp/fc1/weight
		norm.weight                        /norm/weight
		head.weight                        /head/weight`,
	"diffusers UNet": `
		time_embedding.linear_1.weight                      /time_embedding/linear_1/weight
		conv_in.weight                                      /conv_in/weight
		down_blocks.0.resnets.0.conv1.weight                /down_blocks/layer/0/resnets/0/conv1/weight
		down_blocks.0.attentions.0.transformer_blocks.0.attn1.to_q.weight
			/down_blocks/layer/0/attentions/0/transformer_blocks/0/attn1/to_q/weight
		down_blocks.0.attentions.0.transformer_blocks.0.attn1.to_out.0.weight
			/down_blocks/layer/0/attentions/0/transformer_blocks/0/attn1/to_out/0/weight
		down_blocks.0.resnets.1.conv1.weight                /down_blocks/layer/0/resnets/1/conv1/weight
		down_blocks.0.downsamplers.0.conv.weight            /down_blocks/layer/0/downsamplers/0/conv/weight
		mid_block.resnets.0.conv1.weight                    /mid_block/resnets/0/conv1/weight
		mid_block.attentions.0.proj_in.weight               /mid_block/attentions/0/proj_in/weight
		mid_block.resnets.1.conv1.weight                    /mid_block/resnets/1/conv1/weight
		up_blocks.0.resnets.0.conv1.weight                  /up_blocks/layer/0/resnets/0/conv1/weight
		conv_norm_out.weight                                /conv_norm_out/weight
		conv_out.weight                                     /conv_out/weight`,
	"PEFT LoRA": `
		base_model.model.model.layers.3.self_attn.q_proj.lora_A.weight  /layer/3/attn/q/lora_A/weight
		base_model.model.model.layers.3.self_attn.q_proj.lora_B.weight  /layer/3/attn/q/lora_B/weight
		base_model.model.model.layers.3.self_attn.v_proj.lora_A.weight  /layer/3/attn/v/lora_A/weight`,
	"kohya LoRA": `
		lora_unet_down_blocks_1_attentions_0_proj_in.lora_down.weight
			/lora_unet_down_blocks/layer/1/attentions/0/proj_in/lora_down/weight
		lora_unet_down_blocks_1_attentions_0_proj_in.lora_up.weight
			/lora_unet_down_blocks/layer/1/attentions/0/proj_in/lora_up/weight`,
	"flat names": `
		embedding                          /embedding
		layer_2_attn_weight                /layer/2/attn/weight
		layer_2_attn_bias                  /layer/2/attn/bias
		layer_2_expert_7_w                 /layer/2/expert/7/w
		layer10_mlp_weight                 /layer/10/mlp/weight
		temperature                        /temperature`,
	"Sequential": `
		0.weight                           /layer/0/weight
		0.bias                             /layer/0/bias
		10.weight                          /layer/10/weight`,
	"Keras": `
		model/block_1/dense/kernel:0       /layer/1/dense/kernel:0
		model/classifier/1/kernel:0        /classifier/1/kernel:0`,
}

func TestFallback(t *testing.T) {
	for title, listing := range fallbackCases {
		t.Run(title, func(t *testing.T) {
			var names, want []string
			for pair := range slices.Chunk(strings.Fields(listing), 2) {
				names, want = append(names, pair[0]), append(want, pair[1])
			}
			slices.Reverse(names)
			f := named(names...)
			graph := f.build()
			expectLines(t, addresses(graph), want)
			checkGraph(t, f, graph)
		})
	}
}

func TestFallbackLeavesBuffersOutOfTheCount(t *testing.T) {
	graph := (&fixture{}).with(
		floats("bn.weight", 8), floats("bn.running_var", 8), floats("bn.num_batches_tracked"),
		floats("blocks.0.attn.bias", 1, 1, 16, 16), floats("blocks.1.attn.bias", 16),
	).build()
	expect(t, "parameters", graph.Root.Parameters, 24)
	expect(t, "family", graph.Architecture.Family, "generic")
	expect(t, "layers that hold parameters", graph.Architecture.Layers, 1)
}

func TestAnEmptyCheckpoint(t *testing.T) {
	f := named()
	checkGraph(t, f, f.build())
}
