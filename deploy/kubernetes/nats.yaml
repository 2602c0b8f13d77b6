apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: nats
spec:
  serviceName: nats
  replicas: 3
  # No server is ready until it has found another.
  podManagementPolicy: Parallel
  # A server can be ready before it has caught up, and a rollout must not stop the next till then.
  minReadySeconds: 60
  selector:
    matchLabels: {app: nats}
  template:
    metadata:
      labels: {app: nats}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # Longer than server.conf's lame duck period.
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 10002
        runAsGroup: 10002
        fsGroup: 10002
        seccompProfile: {type: RuntimeDefault}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app: nats}
      containers:
        - name: nats
          image: nats:2.15-alpine
          command: [nats-server, --config, /etc/littletown/nats/cluster.conf]
          env:
            - name: NATS_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - {name: NATS_LISTEN, value: "0.0.0.0:4222"}
            - {name: NATS_CLUSTER_LISTEN, value: "0.0.0.0:6222"}
            - {name: NATS_MONITOR, value: "0.0.0.0:8222"}
            - {name: NATS_STORE, value: /data}
            - name: NATS_REFEREE_PASSWORD
              valueFrom:
                secretKeyRef: {name: passwords, key: NATS_REFEREE_PASSWORD}
            - name: NATS_SYSTEM_PASSWORD
              valueFrom:
                secretKeyRef: {name: passwords, key: NATS_SYSTEM_PASSWORD}
            - name: NATS_ROUTE_PASSWORD
              valueFrom:
                secretKeyRef: {name: passwords, key: NATS_ROUTE_PASSWORD}
            - name: NATS_ROUTES
              value: >-
                ["nats://route:$(NATS_ROUTE_PASSWORD)@nats-0.nats:6222",
                "nats://route:$(NATS_ROUTE_PASSWORD)@nats-1.nats:6222",
                "nats://route:$(NATS_ROUTE_PASSWORD)@nats-2.nats:6222"]
          ports:
            - {name: client, containerPort: 4222}
            - {name: cluster, containerPort: 6222}
            - {name: monitor, containerPort: 8222}
          # Lame duck mode hands over the streams that it leads, so play needn't wait for an election.
          # SIGTERM follows as soon as the hook returns, so it waits until the server has gone.
          lifecycle:
            preStop:
              exec: {command: [sh, -c, "kill -USR2 1 && sleep 45"]}
          # Ready only once its replicas have caught up, so that an upgrade keeps a majority.
          readinessProbe:
            httpGet: {path: /healthz, port: monitor}
            timeoutSeconds: 5
          startupProbe:
            httpGet: {path: "/healthz?js-enabled-only=true", port: monitor}
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: "/healthz?js-enabled-only=true", port: monitor}
            timeoutSeconds: 5
            periodSeconds: 30
          resources:
            requests: {cpu: 500m, memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: config, mountPath: /etc/littletown/nats}
            - {name: players, mountPath: /etc/littletown/secrets}
      volumes:
        - name: config
          configMap: {name: nats}
        - name: players
          secret: {secretName: players, defaultMode: 0440}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: nats
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: nats}
  ports:
    - {name: client, port: 4222}
    - {name: cluster, port: 6222}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: nats
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: nats}
---
# Anyone may try to log in. Routes are for the servers, and monitoring for the node's probes.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nats
spec:
  podSelector:
    matchLabels: {app: nats}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 4222}]
    - ports: [{port: 6222}]
      from:
        - podSelector:
            matchLabels: {app: nats}
