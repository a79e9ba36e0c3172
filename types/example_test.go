package types_test

import (
	"fmt"
	"log"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"

	"github.com/slurmclient/slurm-client/types"
)

func Example() {
	scheme := runtime.NewScheme()
	if err := types.AddToScheme(scheme); err != nil {
		log.Fatal(err)
	}
	data := `{"apiVersion": "slurm/v0044", "kind": "Qos", "name": "gpu", "priority": {"set": true, "number": 100}}`
	obj, _, err := serializer.NewCodecFactory(scheme).UniversalDeserializer().Decode([]byte(data), nil, nil)
	if err != nil {
		log.Fatal(err)
	}
	qos := obj.(*types.V0044Qos)
	fmt.Println(qos.GetKey(), qos.Priority)
	// Output: gpu 100
}
