// Package bert runs small BERT models from Hugging Face's own files, in Go and a little assembly.
package bert

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"sync"
)

// The files of a model.
const (
	ConfigFile    = "config.json"
	TokenizerFile = "tokenizer.json"
	WeightsFile   = "model.safetensors"
)

type config struct {
	Width      int     `json:"hidden_size"`
	InnerWidth int     `json:"intermediate_size"`
	Layers     int     `json:"num_hidden_layers"`
	Heads      int     `json:"num_attention_heads"`
	Positions  int     `json:"max_position_embeddings"`
	Vocabulary int     `json:"vocab_size"`
	Epsilon    float32 `json:"layer_norm_eps"`
}

// An affine is the weights and biases of a linear layer or of a normalisation.
type affine struct{ weight, bias []float32 }

type layer struct {
	query, key, value, attended, attendedNorm affine
	inner, output, outputNorm                 affine
}

// A Network is a model that has been opened. It is safe for concurrent use.
type Network struct {
	config
	tokenizer *tokenizer
	file      *weightsFile

	words               table
	positions, segments []float32
	inputNorm           affine
	layers              []layer
	pooler, classifier  affine // of a cross-encoder

	multiply  kernel
	gelu, exp *curve
	passes    sync.Pool
}

// Open maps the model in a folder into memory, where all processes share one copy of it.
func Open(folder string) (*Network, error) {
	n := &Network{multiply: kernels()[0], gelu: newCurve(gelu), exp: newCurve(math.Exp)}
	if err := readJSON(filepath.Join(folder, ConfigFile), &n.config); err != nil {
		return nil, err
	}
	if n.Heads <= 0 || n.Width <= 0 || n.Width%(n.Heads*rowsAtOnce) != 0 || n.InnerWidth%rowsAtOnce != 0 {
		return nil, fmt.Errorf("%s does not describe a BERT model", filepath.Join(folder, ConfigFile))
	}
	var err error
	n.tokenizer, err = readTokenizer(filepath.Join(folder, TokenizerFile), n.Vocabulary)
	if err != nil {
		return nil, err
	}
	n.file, err = openWeights(filepath.Join(folder, WeightsFile))
	if err != nil {
		return nil, err
	}
	n.findWeights()
	if n.file.err != nil {
		n.Close()
		return nil, n.file.err
	}
	return n, nil
}

func (n *Network) findWeights() {
	linear := func(name string, outputs, inputs int) affine {
		return affine{n.file.tensor(name+".weight", outputs*inputs), n.file.tensor(name+".bias", outputs)}
	}
	n.words = n.file.table("embeddings.word_embeddings.weight", n.Vocabulary*n.Width)
	n.positions = n.file.tensor("embeddings.position_embeddings.weight", n.Positions*n.Width)
	n.segments = n.file.tensor("embeddings.token_type_embeddings.weight", 2*n.Width)
	n.inputNorm = linear("embeddings.LayerNorm", n.Width, 1)
	for i := 0; i < n.Layers && n.file.err == nil; i++ {
		prefix := fmt.Sprintf("encoder.layer.%d.", i)
		n.layers = append(n.layers, layer{
			query:        linear(prefix+"attention.self.query", n.Width, n.Width),
			key:          linear(prefix+"attention.self.key", n.Width, n.Width),
			value:        linear(prefix+"attention.self.value", n.Width, n.Width),
			attended:     linear(prefix+"attention.output.dense", n.Width, n.Width),
			attendedNorm: linear(prefix+"attention.output.LayerNorm", n.Width, 1),
			inner:        linear(prefix+"intermediate.dense", n.InnerWidth, n.Width),
			output:       linear(prefix+"output.dense", n.Width, n.InnerWidth),
			outputNorm:   linear(prefix+"output.LayerNorm", n.Width, 1),
		})
	}
	if n.file.has("classifier.weight") {
		n.pooler = linear("pooler.dense", n.Width, n.Width)
		n.classifier = linear("classifier", 1, n.Width)
	}
}

// Close frees the weights. Nothing may be running.
func (n *Network) Close() { n.file.close() }

// Embed returns the mean of the outputs for the first maxTokens tokens of a text.
func (n *Network) Embed(text string, maxTokens int) []float32 {
	tokens := n.tokenizer.single(text, min(maxTokens, n.Positions))
	p := n.run(tokens, len(tokens))
	defer n.passes.Put(p)
	mean := make([]float32, n.Width)
	for token := range tokens {
		for feature, values := range p.state.block(token / lanes) {
			mean[feature] += values[token%lanes] / float32(len(tokens))
		}
	}
	return mean
}

// Relevance is a cross-encoder's judgement of how well a text answers a query, from about -12 to 12.
func (n *Network) Relevance(query, text string, maxTokens int) float64 {
	p := n.run(n.tokenizer.pair(query, text, min(maxTokens, n.Positions)))
	defer n.passes.Put(p)
	var score float64
	for i, weight := range n.classifier.weight {
		pooled := n.pooler.bias[i]
		for feature, values := range p.state.block(0) {
			pooled += n.pooler.weight[i*n.Width+feature] * values[0]
		}
		score += float64(weight) * math.Tanh(float64(pooled))
	}
	for _, bias := range n.classifier.bias {
		score += float64(bias)
	}
	return score
}

func readJSON(path string, into any) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(content, into); err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
	}
	return nil
}
