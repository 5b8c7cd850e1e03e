package model

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/mcps/mcps/internal/search/bert"
)

// A release is one revision of a model on Hugging Face.
type release struct {
	repository, revision string
	files                []file
	// halved is the SHA-256 of the weights after bert.Halve, as the images carry them.
	halved string
	// maxTokens is how much of a text is read.
	maxTokens int
	// english means that it knows no other language.
	english bool
	// unrelated is the similarity that texts on different subjects seldom pass.
	unrelated float64
}

type file struct {
	name   string
	size   int64
	sha256 string
}

func (r release) name() string { return path.Base(r.repository) }

func (r release) isCalled(name string) bool {
	return strings.EqualFold(name, r.name()) || strings.EqualFold(name, r.repository)
}

func (r release) folderIn(models string) string { return filepath.Join(models, r.name()) }

// embedders returns the models that MCP_MODEL can name. The first is the default.
// TestUnrelatedTextsAreBelowTheFloor measures their values of unrelated.
func embedders() []release {
	return []release{{
		repository: "sentence-transformers/all-MiniLM-L6-v2",
		revision:   "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
		halved:     "5a08b8a3f227680d97eef6c05e555be462da4c595e4bb3b834a928540b73a548",
		maxTokens:  256,
		english:    true,
		unrelated:  0.15,
		files: []file{
			{bert.ConfigFile, 612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"},
			{bert.TokenizerFile, 466247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"},
			{bert.WeightsFile, 90868376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"},
		},
	}, {
		repository: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
		revision:   "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
		halved:     "e2d61b22d3fbc119d5b1631021d80cecea55536721f59ecab6952c0bc5d166f4",
		maxTokens:  128,
		unrelated:  0.25,
		files: []file{
			{bert.ConfigFile, 645, "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e"},
			{bert.TokenizerFile, 9081518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"},
			{bert.WeightsFile, 470641600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"},
		},
	}}
}

// crossEncoder returns the model that reads a query and a text together.
func crossEncoder() release {
	return release{
		repository: "cross-encoder/ms-marco-MiniLM-L6-v2",
		revision:   "233902d25c440f23af6f7d6e94d2946bac0bee0a",
		halved:     "3c3246155d624af3efe56c7ca2e89d300ddfb385fb9e1832563dc68532f7e2c4",
		maxTokens:  128, // it can read 512, but a search would take four times as long
		english:    true,
		files: []file{
			{bert.ConfigFile, 794, "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc"},
			{bert.TokenizerFile, 711396, "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66"},
			{bert.WeightsFile, 90870598, "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae"},
		},
	}
}
