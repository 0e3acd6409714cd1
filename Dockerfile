FROM python:3.12-slim

RUN useradd --create-home --uid 1000 kithbase && install -d -o kithbase /data
WORKDIR /app
COPY requirements.txt .
RUN pip install --no-cache-dir --no-deps --requirement requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps .

USER kithbase
ENV KITHBASE_DATA_DIR=/data
# The model is part of the image, so a container starts without the model hub.
RUN python -c "from retrieval.embedders.builtin import builtin_embedder; builtin_embedder()"

VOLUME /data
EXPOSE 8000
CMD ["kithbase", "up", "--host", "0.0.0.0"]
