# A database for the demo and the tests. Its owner, `app`, is no superuser. hack/up fills this in.
apiVersion: v1
kind: Secret
metadata: {name: demo-db, namespace: default}
stringData:
  password: "PASSWORD_HERE"
  uri: postgresql://app:PASSWORD_HERE@demo-db.default:5432/app
---
apiVersion: v1
kind: Service
metadata: {name: demo-db, namespace: default}
spec:
  type: NodePort
  selector: {app: demo-db}
  ports: [{port: 5432, nodePort: NODE_PORT}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: demo-db, namespace: default}
spec:
  selector: {matchLabels: {app: demo-db}}
  template:
    metadata: {labels: {app: demo-db}}
    spec:
      nodeSelector: {rota.dev/test-node: first}
      securityContext: {runAsUser: 999, runAsGroup: 999}
      volumes: [{name: data, emptyDir: {}}]
      containers:
        - name: postgres
          image: POSTGRES_IMAGE
          volumeMounts: [{name: data, mountPath: /data}]
          readinessProbe: {exec: {command: [pg_isready, -qh, 127.0.0.1]}, periodSeconds: 5}
          env:
            - {name: PGDATA, value: /data/postgres}
            - {name: PASSWORD, valueFrom: {secretKeyRef: {name: demo-db, key: password}}}
          command: [sh, -ec]
          args:
            - |
              # pg_signal_backend lets a forced DROP DATABASE end an autovacuum worker.
              if [ ! -d "$PGDATA" ]; then
                initdb --no-sync --encoding UTF8 --auth reject
                echo 'host all all all scram-sha-256' >"$PGDATA/pg_hba.conf"
                postgres --single postgres >/dev/null <<END
              CREATE ROLE app LOGIN CREATEDB CREATEROLE IN ROLE pg_signal_backend PASSWORD '$PASSWORD'
              CREATE DATABASE app OWNER app
              END
              fi
              exec postgres -c 'listen_addresses=*' -c unix_socket_directories=
