import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('galleries', '0001_initial'),
        ('projects', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='LwtpSettings',
            fields=[
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='projects.project')),
                ('preprocessing', models.BooleanField(default=True, verbose_name='preprocess the label matrix')),
                ('metric_learning', models.BooleanField(default=True, verbose_name='learn the distance between images')),
                ('tag_distance', models.BooleanField(default=True, verbose_name='add a distance learned from the tags')),
                ('local_weights', models.BooleanField(default=True, verbose_name='weigh tags by their regions')),
                ('neighbours', models.PositiveSmallIntegerField(default=200, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(1000)], verbose_name='neighbours (K)')),
                ('cosegmented', models.PositiveSmallIntegerField(default=3, validators=[django.core.validators.MaxValueValidator(3)], verbose_name='images to co-segment with')),
                ('reference_url', models.URLField(blank=True)),
                ('reference_token', models.CharField(blank=True, max_length=200, validators=[django.core.validators.RegexValidator('\\A[!-~]*\\Z', 'That does not look like a token.')], verbose_name='token for that server')),
                ('chosen_by', models.ForeignKey(editable=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('reference_project', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='ModelScore',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('images', models.PositiveIntegerField()),
                ('recall', models.FloatField()),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='model_scores', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='Prediction',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('probability', models.FloatField()),
                ('model', models.CharField(max_length=100)),
                ('image', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='predictions', to='galleries.image')),
                ('tag', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.tag')),
            ],
        ),
        migrations.CreateModel(
            name='TextFeature',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('extractor', models.CharField(max_length=40)),
                ('text', models.TextField()),
                ('vector', models.BinaryField()),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('extractor', 'text'), name='embedded_once')],
            },
        ),
        migrations.CreateModel(
            name='Feature',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('extractor', models.CharField(max_length=40)),
                ('vector', models.BinaryField()),
                ('picture', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='features', to='galleries.picture')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('extractor', 'picture'), name='computed_once')],
            },
        ),
        migrations.CreateModel(
            name='TrainedModel',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('method', models.CharField(max_length=20)),
                ('file_name', models.CharField(max_length=200)),
                ('digest', models.CharField(max_length=64)),
                ('inputs', models.TextField()),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='models', to='projects.project')),
            ],
            options={
                'indexes': [models.Index(fields=['project', 'method'], name='suggestions_project_a9839c_idx')],
            },
        ),
    ]
