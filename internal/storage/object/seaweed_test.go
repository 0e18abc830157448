package object_test

import (
	"errors"
	"io/fs"
	"strings"
	"testing"
	"time"

	"tensormorph/internal/storage/object"
	"tensormorph/internal/storage/object/objecttest"
	"tensormorph/internal/testkit"
)

func TestAgainstSeaweedFS(t *testing.T) {
	const oddPath = "models/a b+c=d&e/100% ü~(1)@2:3.bin"
	server := objecttest.NewSeaweed(t, map[string][]byte{
		weightsPath: weights, "models/small/onnx/model.onnx": weights, "models/small/config.json": []byte("{}"),
		"models/small-2/other.bin": weights, "models/moving.bin": weights, oddPath: weights, "public/w.bin": weights,
	})
	run := func(name string, test func(m *machine)) {
		t.Run(name, func(t *testing.T) {
			objecttest.UseEndpoint(t, server.URL)
			test(newMachine(t))
		})
	}

	run("folders and files", func(m *machine) {
		m.wantPaths(m.resolve("s3://models/small"), "config.json", "model.safetensors", "onnx/model.onnx")
		m.wantPaths(m.resolve(weightsRef), "config.json", "model.safetensors")
		file, before := m.open(weightsRef), m.client.BytesFetched()
		m.read(file, weights, 5000, 300)
		if fetched := m.client.BytesFetched() - before; fetched != 300 {
			m.Errorf("fetched %d bytes to read 300", fetched)
		}
		if age := time.Since(file.(interface{ Modified() time.Time }).Modified()); age < 0 || age > time.Hour {
			m.Errorf("the file is said to be %v old", age)
		}
	})
	run("odd keys", func(m *machine) {
		m.read(m.open("s3://"+oddPath), weights, 1, 100)
	})
	run("replaced", func(m *machine) {
		file, next := m.open("s3://models/moving.bin"), testkit.Noise(3, len(weights))
		m.read(file, weights, 0, 100)
		server.Put(m, "models/moving.bin", next)
		if err := m.readError(file, 100); !errors.Is(err, object.ErrChanged) {
			m.Errorf("reading a replaced object gave %v", err)
		}
		m.read(m.open("s3://models/moving.bin"), next, 0, 200)
	})
	run("absent", func(m *machine) {
		m.refuse("s3://modles/small", "has no bucket modles", "check its name")
		m.refuse("s3://models/smal", "no such file or folder", "check the key")
		m.refuse("s3://models/smal/", "no such file or folder", "check the key")
	})
	run("wrong credentials", func(m *machine) {
		m.Setenv("AWS_SECRET_ACCESS_KEY", "hush")
		m.refuse(weightsRef, "rejected the signature", "secret key")
		m.Setenv("AWS_ACCESS_KEY_ID", "NOBODY")
		m.refuse(weightsRef, "does not know your access key", "AWS_ACCESS_KEY_ID")
	})
	run("anonymous", func(m *machine) {
		m.Setenv("AWS_ACCESS_KEY_ID", "")
		m.Setenv("AWS_SECRET_ACCESS_KEY", "")
		m.read(m.open("s3://public/w.bin"), weights, 0, 100)
		m.refuse(weightsRef, "no AWS credentials", "AWS_PROFILE")
	})
	run("no right to list", func(m *machine) {
		listed := m.open(weightsRef).Identity()
		m.Setenv("AWS_ACCESS_KEY_ID", objecttest.ReaderKey)
		m.restart()
		m.refuse("s3://models/small/", "access is denied", "s3:ListBucket")
		if asked := m.open(weightsRef).Identity(); asked != listed {
			m.Errorf("one object is both %s and %s", listed, asked)
		}
		tree := m.resolve(weightsRef)
		_, err := tree.Open(m.Context(), "config.json")
		testkit.Check(m, err)
		if _, err := tree.Open(m.Context(), "README.md"); !errors.Is(err, fs.ErrNotExist) {
			m.Errorf("opening an absent file gave %v", err)
		}
	})
	run("presigned", func(m *machine) {
		file := m.open(server.Presign(m, weightsPath, time.Now()))
		m.read(file, weights, 10, 100)
		if file.Name() != server.URL+"/"+weightsPath || strings.Contains(file.Identity(), "Amz") {
			m.Errorf("the file is called %s", file.Name())
		}
		m.refuse(server.Presign(m, weightsPath, time.Now().Add(-time.Hour)), "has expired", "sign the address again")
		m.restart()
		m.refuse(file.Name(), "denies access", "presigned")
	})
}
