apiVersion: apps/v1
kind: Deployment
metadata:
  name: referee
spec:
  replicas: 2
  selector:
    matchLabels: {app: referee}
  template:
    metadata:
      labels: {app: referee}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: referee}
      containers:
        - name: referee
          image: littletown
          env:
            - name: LITTLETOWN_NATS_URL
              value: nats://nats-0.nats:4222,nats://nats-1.nats:4222,nats://nats-2.nats:4222
            - {name: LITTLETOWN_NATS_USER, value: referee}
            - name: LITTLETOWN_NATS_PASSWORD
              valueFrom:
                secretKeyRef: {name: passwords, key: NATS_REFEREE_PASSWORD}
            - {name: LITTLETOWN_NATS_REPLICAS, value: "3"}
            - name: LITTLETOWN_OPERATOR_TOKEN
              valueFrom:
                secretKeyRef: {name: passwords, key: LITTLETOWN_OPERATOR_TOKEN}
            - {name: LITTLETOWN_KEY_FILE, value: /etc/littletown/referee.key}
            # These fit the request below. For more cores, raise it and set LITTLETOWN_WORKERS.
            - {name: LITTLETOWN_CACHE_MB, value: "200"}
            - {name: LITTLETOWN_MAX_CONNECTIONS, value: "4000"}
            # Rate limits go by the address that these proxies report. Narrow it to your ingress's.
            - {name: FORWARDED_ALLOW_IPS, value: "10.0.0.0/8,172.16.0.0/12,192.168.0.0/16"}
          ports:
            - {name: http, containerPort: 8000}
          # The service goes on sending requests for a moment after a pod is told to stop.
          lifecycle:
            preStop:
              exec: {command: [sleep, "10"]}
          # The port opens only once NATS has answered.
          startupProbe:
            tcpSocket: {port: http}
            periodSeconds: 2
            failureThreshold: 90
          # Only reads: a full store is full for every referee, and they must still show the games.
          readinessProbe:
            httpGet: {path: "/healthz?only=reads", port: http}
            timeoutSeconds: 5
          # Not /healthz: that fails while NATS is away, which a restart doesn't mend.
          livenessProbe:
            tcpSocket: {port: http}
          resources:
            requests: {cpu: 500m, memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: key, mountPath: /etc/littletown}
            - {name: scratch, mountPath: /data, subPath: data}
            - {name: scratch, mountPath: /tmp, subPath: tmp}
      volumes:
        - name: key
          secret: {secretName: key, defaultMode: 0440}
        # The marks that show lost records last only as long as the pod. See docs/recovery.md.
        - name: scratch
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: referee
spec:
  selector: {app: referee}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: referee
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: referee}
