package openapi

import (
	"maps"
	"reflect"

	"tensormorph/internal/api"
	"tensormorph/internal/workspace"
)

// Keys that mean the same wherever they stand.
const (
	modelMeaning      = "A reference that opens exactly this model again."
	commitMeaning     = "Its commit, or null if it comes from no repository."
	formatMeaning     = "The format of its files."
	parametersMeaning = "The count of weights, without buffers, and with tied weights once."
	bytesMeaning      = "The size of all its tensors, as they are stored."
	bitsMeaning       = "The stored bits for each parameter, scales and zero points included."
	nameMeaning       = "The name that it is stored under."
	pathMeaning       = "Its readable path, such as `layer.12.attn.q_proj.weight`."
	addressMeaning    = "The address that follows from its role, such as `/layer/12/attn/q/weight`. It outlives renaming and conversion."
	dtypeMeaning      = "The stored type or packing, such as `BF16` or `Q4_K`."
	shapeMeaning      = "The length of each axis, unpacked. It is empty for a scalar."
)

func objects() map[reflect.Type]object {
	all := map[reflect.Type]object{
		reflect.TypeFor[api.Problem](): {name: "Problem", about: "Why a request was refused.", keys: map[string]string{
			"subject": "The file, model or parameter at fault. It may be empty.",
			"cause":   "What is wrong.",
			"cure":    "What to do about it.",
		}},
	}
	maps.Copy(all, inventoryObjects())
	maps.Copy(all, figureObjects())
	maps.Copy(all, diffObjects())
	maps.Copy(all, divergenceObjects())
	maps.Copy(all, probeObjects())
	return all
}

func inventoryObjects() map[reflect.Type]object {
	return map[reflect.Type]object{
		reflect.TypeFor[workspace.Info](): {
			name: "Info", about: "A model's inventory, from its headers.", nullable: []string{"config", "metadata", "card"},
			keys: map[string]string{
				"model": modelMeaning, "commit": commitMeaning, "format": formatMeaning,
				"parameters": parametersMeaning, "bytes": bytesMeaning, "bits_per_weight": bitsMeaning,
				"architecture": "The model's type, such as `llama`.",
				"plugin":       "The plugin that placed the tensors, if one did.",
				"dtypes":       "Each type's share of the bytes, the largest first.",
				"config":       "The model's config, or null if it has none.",
				"metadata":     "What the files' headers say beside the tensors.",
				"card":         "The values under each key of the model card's front matter, or null without a card.",
				"checkpoints":  "References to all the checkpoints in the same folder or repository.",
				"tensors":      "Every logical tensor, buffers included.",
				"run":          "Present for a runtime trace.",
				"pins":         "Present only in the output of `tmorph info --pin`.",
			},
		},
		reflect.TypeFor[api.TypeShare](): {name: "TypeShare", about: "The tensors of one type.", keys: map[string]string{
			"dtype":   dtypeMeaning,
			"tensors": "How many there are.",
			"values":  "How many values they hold.",
			"bytes":   "Their stored size.",
			"share":   "Their share of the model's bytes, from 0 to 1.",
		}},
		reflect.TypeFor[workspace.ListedTensor](): {name: "ListedTensor", about: "A tensor of an inventory.", keys: map[string]string{
			"name": nameMeaning, "path": pathMeaning, "address": addressMeaning, "dtype": dtypeMeaning, "shape": shapeMeaning,
			"bytes":      "Its stored size.",
			"inferred":   "True if the path and the address follow from a name that the file does not hold.",
			"unreadable": "Why its values cannot be decoded, if they cannot.",
			"planes":     "The tensors that it is made of, such as codes and scales.",
		}},
		reflect.TypeFor[workspace.RunInfo](): {
			name: "Run", about: "Which step of a runtime trace is shown.", nullable: []string{"tokens"},
			keys: map[string]string{
				"step":    "The number of this step.",
				"steps":   "The numbers of all the steps.",
				"partial": "Whether this step is paused, or was ended by an exception.",
				"ended":   "Whether the run was closed in order.",
				"tokens":  "The ids that the step was given, as [batch][position], or null.",
				"levels":  "The count of the step's captures at each level.",
			},
		},
		reflect.TypeFor[workspace.SourcePin](): {name: "Pin", about: "Exactly which weights one checkpoint has.", keys: map[string]string{
			"model": modelMeaning, "commit": commitMeaning,
			"branch":  "The branch that the commit was found under, or null.",
			"content": "The SHA-256 of the weights.",
		}},
	}
}

func figureObjects() map[reflect.Type]object {
	return map[reflect.Type]object{
		reflect.TypeFor[workspace.Stats](): {name: "Stats", about: "The figures of some tensors.", keys: map[string]string{
			"model": modelMeaning, "commit": commitMeaning, "tensors": "The tensors that were chosen.",
		}},
		reflect.TypeFor[workspace.TensorStats](): {
			name: "TensorStats", about: "A tensor and its figures. NaN and Inf are counted, and left out of all else.", extend: addValueFigures,
			keys: map[string]string{
				"name": nameMeaning + " A part of a fused tensor has its path here.",
				"path": pathMeaning, "address": addressMeaning, "dtype": dtypeMeaning, "shape": shapeMeaning,
			},
		},
		reflect.TypeFor[workspace.QueryReport](): {name: "QueryResult", about: "The table that a query gives.", keys: map[string]string{
			"model": modelMeaning, "commit": commitMeaning,
			"columns":   "The keys of each row, in order.",
			"rows":      "The rows, in the query's order.",
			"notes":     "What a reader should know of the result.",
			"estimates": "The columns that hold an estimate, if any does.",
		}},
		reflect.TypeFor[workspace.ReportRow](): {
			name: "Row", about: "A key for each column. A tensor's row has `name`.",
			extend: func(row *schema) {
				row.AdditionalProperties = &schema{
					Description: "A shape is a list. NaN and the infinities are the texts `NaN`, `Inf` and `-Inf`.",
					Type:        []string{"string", "number", "boolean", "array", "null"}, Items: typed("integer"),
				}
			},
		},
	}
}
