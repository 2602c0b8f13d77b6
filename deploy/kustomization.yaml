# Run ./make-secrets, name your build of the Dockerfile below, then: kubectl apply -k .
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: littletown

images:
  - name: littletown
    newName: registry.example/littletown
    newTag: 0.1.0

resources:
  - kubernetes/namespace.yaml
  - kubernetes/nats.yaml
  - kubernetes/referee.yaml

configMapGenerator:
  - name: nats
    files: [nats/server.conf, nats/cluster.conf, nats/player.conf]

secretGenerator:
  - name: passwords
    envs: [secrets/passwords.env]
  - name: players
    files: [secrets/players.conf]
  - name: key
    files: [secrets/referee.key]
