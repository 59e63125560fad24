apiVersion: v1
kind: Service
metadata:
  name: prod-web
  namespace: shop
spec:
  ports:
  - port: 80
  selector:
    app: web
