package main

import "slices"

// ofValues are quick, and read one tensor.
var ofValues = []template{
	{onValues, "GET patch?node=$node&rowLevel=$level&colLevel=$level"},
	{onValues, "GET patch?node=$matrix&rowLevel=7&colLevel=7"},
	{onValues, "GET shares?node=$matrix&rowLevel=$level&colLevel=$level&low=0&high=0.$n"},
	{onValues, "GET scalar?node=$node&row=$row&col=$n"},
	{onValues, "GET texts?node=$node&row=$row&col=$n&rows=1&cols=$n"},
	{onValues, "GET region?node=$node&row=$row&col=$n&rows=1&cols=$n0"},
	{onValues, "GET figures?node=$node"},
	{onValues, "GET distribution?node=$node"},
	{onValues, "GET norms?node=$node&axis=rows&count=10&bins=$n"},
	{onValues, "GET find/largest?node=$matrix&rank=$n"},
	{onValues, "GET export?tensor=$node&format=npy"},
	{onValues, `POST histogram?node=$node {"bins": $n0}`},
	{onValues, `POST query {"text": "$query", "limit": 20, "confirmed": true}`},
}

var ofAnyModel = slices.Concat(ofValues, []template{
	{onValues, "GET find/non-finite?node=$matrix"},
	{onValues, "GET export/plan?tensor=$group&format=safetensors"},
	{onValues, "GET parts?node=$matrix"},
	{onValues, "GET plugin-figures?node=$matrix"},
	{onValues, "GET set/kinds"},
	{onValues, "POST prepare?node=$expression {}"},
	{onValues, `POST between?node=$node {"low": 0, "high": 0.$n}`},
	{onValues, `POST signal?node=$node {"start": $n, "count": 100, "buckets": $n0}`},
	{onValues, `POST check {"text": "$query"}`},
	{onValues, `POST complete {"text": "tensor.rms", "cursor": $n}`},
	{onValues, `POST question {"text": "the $n largest tensors"}`},
	{onValues, `POST spectrum?node=$matrix {"top": 4}`},
	{onValues, `POST picture?node=$matrix {"format": "png", "size": "480x320"}`},
	{onValues, `POST thumbnails [{"address": "$matrix", "mayRead": true}]`},
	{onValues, `POST set/edit {"set": "/layer/0", "change": "toggle", "operands": ["$group"]}`},
	{onValues, `POST set/arrangements {"subjects": ["$group"]}`},
	{onValues, `POST set/places {"subjects": ["$group"]}`},
	{onIndex, "GET children?node=$group&filter=$header"},
	{onIndex, "GET detail?node=$matrix"},
	{onIndex, "GET search?q=proj&filter=$filter"},
	// A table has the figures of whatever was analysed, and nobody analyses layer 3.
	{onIndex, "GET table?node=/layer/3&limit=$n0&filter=$filter"},
	{onIndex, "GET filter?filter=$filter"},
	{onIndex, "GET problems"},
	{onIndex, `POST profile {"metric": "absmax", "filter": "$header"}`},
	{onIndex, `POST set/summary {"set": "/layer/3"}`},
	{onIndex, `POST set/standings {"set": "$filter", "subjects": ["$group"]}`},
	{onIndex, `POST set/table?limit=$n0 {"set": "/layer/3"}`},
	{onIndex, `POST scene/architecture/open {"ids": [""]}`},
	{onIndex, `POST scene/treemap/open {"ids": [""]}`},
	{onIndex, `POST scene/stack/locate?node=$matrix {}`},
	{onIndex, `POST scene/stack/summary {"filter": "$header"}`},
	{onIndex, `POST scene/treemap/summary {"filter": "$header"}`},
	{onOthers, "GET spectrum?node=$matrix&top=$n"},
})

var ofWeights = []template{
	{onOthers, "POST sample?node=$matrix"},
	{onValues, "GET outliers?node=/layer/1&scheme=int4_g128&ratio=3&top=$n"},
	{onValues, `POST components?node=$matrix {"x": 0, "y": 1, "confirmed": true}`},
	{onValues, `POST products?node=$matrix {"confirmed": true}`},
	{onValues, `POST products/sum {"left": {"reference": "$matrix"}, "right": {"reference": "$matrix", "turned": true}, "row": $n, "col": $n}`},
	{onValues, `POST lattices?node=/layer/0/attn/k/weight {"shape": [32, 160],
		"lattices": [[{"start": $n, "length": 8, "step": 1}, {"start": $n, "length": 16, "step": 2}]]}`},
	{onValues, "POST whatif?node=/layer/0/attn/k/weight"},
	{onOthers, "GET whatif?node=$group"},
	{onOthers, "GET history"},
}

var ofLanguageModels = []template{
	{onValues, "GET tokens?node=/embed/token/weight&first=$n&count=$n&step=1"},
	{onValues, "GET tokens/search?node=/embed/token/weight&q=a"},
	{onValues, "POST tokens/fetch"},
	{onValues, "GET experts/layers"},
	{onValues, `POST similarity?node=/layer/1 {"of": "expert", "by": "weights", "confirmed": true}`},
	{onValues, `POST experts/galaxy?node=/layer/1 {"by": "weights", "compute": true, "confirmed": true}`},
	{onIndex, `POST experts/roster?node=/layer/1 {"compute": true}`},
	{onIndex, `POST experts/survey {"by": "weights", "compute": true, "confirmed": true}`},
}

var ofComparisons = []template{
	{onValues, "GET mapping/file"},
	{onValues, "GET rounding-floor?node=$matrix"},
	{onValues, "POST sides/index"},
	{onIndex, "GET comparison"},
	{onIndex, `POST scene/diff/summary {}`},
}

// ofPassingPairs are not for a pair that stays open: a report runs the costly tests, which then show in its health.
var ofPassingPairs = []template{{onOthers, "POST report?name=report.md"}}

var ofQuantised = []template{{onIndex, "POST quantisation?node=$group&confirmed=true"}}

var ofMorphs = []template{
	{onValues, "GET morph/steps?node=$matrix"},
	{onValues, `POST lineage?node=$matrix {"effort": "exact", "confirmed": true}`},
	{onOthers, `POST lineage/map {}`},
	{onOthers, "GET morph"},
}

var ofRuns = []template{
	{onValues, "GET run"},
	{onValues, "GET run/module?node=/layer/1/attn"},
	{onValues, "GET run/channels?node=$matrix"},
	{onValues, "GET heads?node=/layer/1/attn/probs"},
	{onValues, `POST run/course?node=$matrix {"figure": "rms"}`},
	{onValues, `POST run/routing {"span": "run"}`},
	{onValues, `POST run/route {"token": $n}`},
	{onValues, `POST run/flow?node=/layer/1 {"token": $n}`},
}

var ofLinkedRuns = []template{
	{onValues, `POST run/wiring?node=$matrix {"channel": $n}`},
	{onValues, `POST run/expert?node=/layer/1/moe/expert/$n {"span": "step"}`},
}

var ofTwoRuns = []template{{onValues, "GET run/divergence"}}

var ofPrograms = []template{
	{onValues, "GET /api/v1/info?model=$ref"},
	{onValues, "GET /api/v1/stats?model=$ref"},
	{onValues, "GET /api/v1/query?model=$ref&tql=$query"},
	{onValues, "GET /api/v1/diff?a=$ref&b=$ref"},
	{onValues, "GET /api/v1/diff?a=demo:tuned&b=$ref&only=*.k_proj.*&explain=true"},
}

var ofStreams = []template{{onValues, "GET /api/v1/query?model=$ref&tql=select+absmax"}}

var ofServer = []template{
	{onValues, "GET /internal/morph/operations"},
	{onValues, "GET /internal/plugins"},
	{onValues, "GET /api/v1/openapi.json"},
	{onValues, "GET /internal/folder?path=$ref"},
	{onValues, "GET /internal/live/breakpoints/check?condition=$filter"},
}
