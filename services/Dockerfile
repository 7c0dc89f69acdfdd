FROM python:3.11.11-slim-bookworm

WORKDIR /build
COPY LICENSE README.md pyproject.toml requirements.lock ./
COPY altext altext
COPY configs/studies configs/studies
COPY services/altext_services services/altext_services
RUN pip install --no-cache-dir --constraint requirements.lock ".[demo]"

# A new named volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 1000 --create-home altext && install --directory --owner altext /cache
USER 1000
WORKDIR /home/altext
# Numba cannot keep its compiled loops beside the installed code, which root owns.
ENV ALTEXT_CACHE=/cache/altext HF_HOME=/cache/huggingface NUMBA_CACHE_DIR=/cache/numba
ENTRYPOINT ["altext"]
